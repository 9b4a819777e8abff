#include "test/drivers/cuda/memory.h"

#include "test/drivers/cuda/stream.h"
#include "test/drivers/cuda/virtual.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct range_map allocations;

static struct allocation *find_allocation(CUdeviceptr address) {
    struct range *range = range_map_find(&allocations, (void *)address);
    return range == NULL ? NULL : CONTAINER_OF(range, struct allocation, range);
}

struct allocation *memory_find(CUdeviceptr address) {
    return find_allocation(address);
}

static void release_storage(CUcontext context, struct allocation *allocation) {
    if (allocation->pages.size > 0) {
        munmap((void *)allocation->pages.start, allocation->pages.size);
    } else if (allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_GLOBAL) {
        arena_free(context, &allocation->extent);
    } else if (allocation->kind != MEMORY_REGISTERED) {
        munmap((void *)allocation->range.start, allocation->range.size);
    }
}

static void destroy_allocation(struct object *object) {
    struct allocation *allocation = (struct allocation *)object;
    object_remove(object);
    range_map_remove(&allocations, &allocation->range);
    release_storage(object->context, allocation);
    free(allocation);
}

// Frees the allocation when it fails.
static CUresult publish(struct allocation *allocation) {
    if (range_map_insert(&allocations, &allocation->range)) {
        if (object_add(&allocation->object, OBJECT_ALLOCATION, current_context,
                       destroy_allocation)) {
            return CUDA_SUCCESS;
        }
        range_map_remove(&allocations, &allocation->range);
    }
    release_storage(current_context, allocation);
    free(allocation);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult acquire_storage(struct allocation *allocation) {
    if (allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_GLOBAL) {
        TRY(arena_allocate(current_context, allocation->range.size, &allocation->extent));
        allocation->range.start = allocation->extent.start;
        return CUDA_SUCCESS;
    }
    void *pages = mmap(NULL, allocation->range.size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    allocation->range.start = (uintptr_t)pages;
    return pages == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult memory_allocate(enum memory_kind kind, size_t size, struct allocation **created) {
    REQUIRE(size > 0, CUDA_ERROR_INVALID_VALUE);
    struct allocation *allocation = malloc(sizeof *allocation);
    REQUIRE(allocation != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *allocation = (struct allocation){.kind = kind, .range.size = size};
    CUresult result = acquire_storage(allocation);
    if (result != CUDA_SUCCESS) {
        free(allocation);
        return result;
    }
    TRY(publish(allocation));
    *created = allocation;
    return CUDA_SUCCESS;
}

CUresult memory_map_file(int file, struct range part, size_t granule, struct allocation **created) {
    size_t first = part.start / granule * granule;
    size_t size = align_up(part.start + part.size, granule) - first;
    struct allocation *allocation = malloc(sizeof *allocation);
    REQUIRE(allocation != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)first);
    if (pages == MAP_FAILED) {
        free(allocation);
        return CUDA_ERROR_INVALID_VALUE;
    }
    *allocation = (struct allocation){.kind = MEMORY_DEVICE,
                                      .range = {(uintptr_t)pages + part.start - first, part.size},
                                      .pages = {(uintptr_t)pages, size}};
    TRY(publish(allocation));
    *created = allocation;
    return CUDA_SUCCESS;
}

CUresult memory_resolve(CUdeviceptr address, size_t size, struct span *span) {
    if (virtual_is_reserved(address)) {
        REQUIRE(virtual_is_accessible(address, size), CUDA_ERROR_INVALID_VALUE);
        *span = (struct span){(char *)address, MEMORY_DEVICE};
        return CUDA_SUCCESS;
    }
    const struct allocation *allocation = find_allocation(address);
    char *backdoor = arena_backdoor(address);
    if (allocation == NULL) {
        REQUIRE(address != 0 && backdoor == NULL, CUDA_ERROR_INVALID_VALUE);
        *span = (struct span){(char *)address, MEMORY_PAGEABLE};
        return CUDA_SUCCESS;
    }
    REQUIRE(range_fits(address - allocation->range.start, size, allocation->range.size),
            CUDA_ERROR_INVALID_VALUE);
    *span = (struct span){backdoor != NULL ? backdoor : (char *)address, allocation->kind};
    return CUDA_SUCCESS;
}

static CUresult allocate(enum memory_kind kind, size_t size, CUdeviceptr *address) {
    REQUIRE(address != NULL, CUDA_ERROR_INVALID_VALUE);
    struct allocation *allocation = NULL;
    TRY(memory_allocate(kind, size, &allocation));
    *address = allocation->range.start;
    return CUDA_SUCCESS;
}

// `kinds` has a bit for each kind that the caller frees.
static CUresult release(CUdeviceptr address, unsigned kinds, CUresult refusal) {
    struct allocation *allocation = find_allocation(address);
    REQUIRE(allocation != NULL && allocation->range.start == address && allocation->opens == 0 &&
                (kinds >> allocation->kind & 1) != 0,
            refusal);
    CUcontext context = allocation->object.context;
    context_wait(context);
    TRY(context->fault);
    // Another thread may have freed it during the wait.
    REQUIRE(find_allocation(address) == allocation, refusal);
    destroy_allocation(&allocation->object);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, int attribute, CUdeviceptr address) {
    ENTER(cuPointerGetAttribute, NEEDS_INIT);
    const struct allocation *allocation = find_allocation(address);
    REQUIRE(value != NULL && allocation != NULL, CUDA_ERROR_INVALID_VALUE);
    bool is_on_host = allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_REGISTERED;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(int *)value = is_on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(CUdeviceptr *)value = address;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(int *)value = allocation->kind == MEMORY_MANAGED;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)value = allocation->object.context->device;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)value = allocation->range.start;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)value = allocation->range.size;
        break;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    ENTER(cuMemGetInfo_v2, NEEDS_CONTEXT);
    if (available != NULL) {
        *available = device_memory_size() - current_context->used_bytes;
    }
    if (total != NULL) {
        *total = device_memory_size();
    }
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    ENTER(cuMemAlloc_v2, NEEDS_CONTEXT);
    return allocate(MEMORY_DEVICE, size, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    ENTER(cuMemAllocManaged, NEEDS_CONTEXT);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, CUDA_ERROR_INVALID_VALUE);
    return allocate(MEMORY_MANAGED, size, address);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    ENTER(cuMemHostAlloc, NEEDS_CONTEXT);
    REQUIRE(pointer != NULL && (flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                                          CU_MEMHOSTALLOC_WRITECOMBINED)) == 0,
            CUDA_ERROR_INVALID_VALUE);
    CUdeviceptr address = 0;
    TRY(size == 0 ? CUDA_SUCCESS : allocate(MEMORY_PINNED, size, &address));
    *pointer = (void *)address;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **pointer, size_t size) {
    ENTER(cuMemAllocHost_v2, NEEDS_CONTEXT);
    REQUIRE(pointer != NULL && size > 0, CUDA_ERROR_INVALID_VALUE);
    CUdeviceptr address = 0;
    TRY(allocate(MEMORY_PINNED, size, &address));
    *pointer = (void *)address;
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    ENTER(cuMemFree_v2, NEEDS_CONTEXT);
    return address == 0 ? CUDA_SUCCESS
                        : release(address, 1U << MEMORY_DEVICE | 1U << MEMORY_MANAGED,
                                  CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemFreeHost(void *pointer) {
    ENTER(cuMemFreeHost, NEEDS_CONTEXT);
    return pointer == NULL
               ? CUDA_SUCCESS
               : release((CUdeviceptr)pointer, 1U << MEMORY_PINNED, CUDA_ERROR_INVALID_VALUE);
}

// Passes the byte through a pipe and back, which fails where a store would fault.
static bool is_writable(void *byte) {
    int ends[2];
    if (pipe(ends) != 0) {
        return false;
    }
    bool is_back = write(ends[1], byte, 1) == 1 && read(ends[0], byte, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return is_back;
}

CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
    ENTER(cuMemHostRegister_v2, NEEDS_CONTEXT);
    CUdeviceptr address = (CUdeviceptr)pointer;
    REQUIRE(address != 0 && size > 0 && flags <= 0xF && arena_backdoor(address) == NULL,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(find_allocation(address) == NULL && find_allocation(address + size - 1) == NULL,
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    REQUIRE((flags & CU_MEMHOSTREGISTER_READ_ONLY) || is_writable(pointer),
            CUDA_ERROR_INVALID_VALUE);
    struct allocation *allocation = malloc(sizeof *allocation);
    REQUIRE(allocation != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *allocation = (struct allocation){.kind = MEMORY_REGISTERED, .range = {address, size}};
    return publish(allocation);
}

CUresult cuMemHostUnregister(void *pointer) {
    ENTER(cuMemHostUnregister, NEEDS_CONTEXT);
    return release((CUdeviceptr)pointer, 1U << MEMORY_REGISTERED,
                   CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

// Advice and prefetches move nothing here, but are refused where a real driver refuses them.
static CUresult check_movable(CUdeviceptr address, size_t size) {
    struct span span;
    TRY(memory_resolve(address, size, &span));
    bool movable = span.kind == MEMORY_MANAGED ||
                   (span.kind == MEMORY_PAGEABLE && simulator.configuration.pageable_access);
    return size > 0 && movable ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult check_location(CUmemLocation location) {
    REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE ||
                location.type == CU_MEM_LOCATION_TYPE_HOST,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(location.type == CU_MEM_LOCATION_TYPE_HOST || is_device(location.id),
            CUDA_ERROR_INVALID_DEVICE);
    return CUDA_SUCCESS;
}

static CUmemLocation location_of(CUdevice device) {
    return (CUmemLocation){
        device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

static CUresult prefetch(CUdeviceptr address, size_t size, CUmemLocation location,
                         CUstream stream) {
    TRY(stream_resolve(&stream));
    TRY(check_movable(address, size));
    TRY(check_location(location));
    simulator.has_prefetched_to_host = location.type == CU_MEM_LOCATION_TYPE_HOST;
    return CUDA_SUCCESS;
}

static CUresult advise(CUdeviceptr address, size_t size, int advice, CUmemLocation location) {
    REQUIRE(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
            CUDA_ERROR_INVALID_VALUE);
    TRY(check_movable(address, size));
    bool names_location =
        advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY;
    return names_location ? check_location(location) : CUDA_SUCCESS;
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
    ENTER(cuMemPrefetchAsync, NEEDS_CONTEXT);
    return prefetch(address, size, location_of(device), stream);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, int advice, CUdevice device) {
    ENTER(cuMemAdvise, NEEDS_CONTEXT);
    return advise(address, size, advice, location_of(device));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location,
                               unsigned flags, CUstream stream) {
    ENTER(cuMemPrefetchAsync_v2, NEEDS_CONTEXT);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    return prefetch(address, size, location, stream);
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, int advice, CUmemLocation location) {
    ENTER(cuMemAdvise_v2, NEEDS_CONTEXT);
    return advise(address, size, advice, location);
}
