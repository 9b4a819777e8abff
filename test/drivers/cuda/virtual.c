#include "test/drivers/cuda/virtual.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GRANULARITY ((size_t)2 << 20)
#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

struct physical {
    struct range range; // Of this record, whose address is the handle.
    int file;
    int device;
    size_t size;
    size_t taken; // Of the device's memory: nothing when it was imported.
    bool is_shareable;
    unsigned users; // The handle, and each mapping.
};

struct mapping {
    struct range range;
    struct physical *physical;
    int access[SIMULATOR_MAX_DEVICES];
};

static struct range_map handles;
static struct range_map reservations;
static struct range_map mappings;

static void *find(const struct range_map *map, uintptr_t address) {
    return range_map_find(map, (void *)address);
}

static bool is_granular(size_t size) {
    return size > 0 && size % GRANULARITY == 0;
}

static int widest_access(const struct mapping *mapping) {
    int access = CU_MEM_ACCESS_FLAGS_PROT_NONE;
    for (int device = 0; is_device(device); device++) {
        access |= mapping->access[device];
    }
    return access;
}

bool virtual_is_reserved(CUdeviceptr address) {
    return find(&reservations, address) != NULL;
}

bool virtual_is_accessible(CUdeviceptr address, size_t size) {
    for (uintptr_t end = address + size; address < end;) {
        const struct mapping *mapping = find(&mappings, address);
        if (mapping == NULL || widest_access(mapping) == CU_MEM_ACCESS_FLAGS_PROT_NONE) {
            return false;
        }
        address = mapping->range.start + mapping->range.size;
    }
    return true;
}

static CUresult check_device(CUmemLocation location) {
    REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE, CUDA_ERROR_INVALID_VALUE);
    return is_device(location.id) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUresult check_properties(const CUmemAllocationProp *properties) {
    REQUIRE(properties != NULL && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED,
            CUDA_ERROR_INVALID_VALUE);
    return check_device(properties->location);
}

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                       int option) {
    ENTER(cuMemGetAllocationGranularity, NEEDS_INIT);
    REQUIRE(bytes != NULL && (option == 0 || option == 1), CUDA_ERROR_INVALID_VALUE);
    TRY(check_properties(properties));
    *bytes = GRANULARITY;
    return CUDA_SUCCESS;
}

// A real driver is free to ignore the wished address, and this one does.
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wish,
                             unsigned long long flags) {
    ENTER(cuMemAddressReserve, NEEDS_INIT);
    REQUIRE(address != NULL && is_granular(size) && wish % GRANULARITY == 0 && flags == 0 &&
                (alignment == 0 || is_power_of_two(alignment)),
            CUDA_ERROR_INVALID_VALUE);
    alignment = size_max(alignment, GRANULARITY);
    char *pages = mmap(NULL, size + alignment, PROT_NONE, RESERVED, -1, 0);
    REQUIRE(pages != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    size_t padding = align_up((uintptr_t)pages, alignment) - (uintptr_t)pages;
    munmap(pages, padding);
    munmap(pages + padding + size, alignment - padding);
    struct range *range = malloc(sizeof *range);
    if (range != NULL) {
        *range = (struct range){(uintptr_t)pages + padding, size};
        if (range_map_insert(&reservations, range)) {
            *address = range->start;
            return CUDA_SUCCESS;
        }
    }
    free(range);
    munmap(pages + padding, size);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    ENTER(cuMemAddressFree, NEEDS_INIT);
    struct range *range = find(&reservations, address);
    REQUIRE(range != NULL && range->start == address && range->size == size &&
                range_map_find_overlap(&mappings, range) == NULL,
            CUDA_ERROR_INVALID_VALUE);
    range_map_remove(&reservations, range);
    free(range);
    munmap((void *)address, size);
    return CUDA_SUCCESS;
}

static void drop(struct physical *physical) {
    if (--physical->users == 0) {
        simulator.contexts[physical->device].used_bytes -= physical->taken;
        simulator.live[OBJECT_ALLOCATION]--;
        close(physical->file);
        free(physical);
    }
}

// Takes the file over.
static CUresult add_physical(struct physical made, uintptr_t *handle) {
    struct physical *physical = made.file < 0 ? NULL : malloc(sizeof *physical);
    if (physical == NULL) {
        close(made.file);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *physical = made;
    physical->range = (struct range){(uintptr_t)physical, 1};
    physical->users = 1;
    simulator.contexts[made.device].used_bytes += made.taken;
    simulator.live[OBJECT_ALLOCATION]++;
    if (ftruncate(made.file, (off_t)made.size) != 0 ||
        !range_map_insert(&handles, &physical->range)) {
        drop(physical);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *handle = (uintptr_t)physical;
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(uintptr_t *handle, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
    ENTER(cuMemCreate, NEEDS_INIT);
    REQUIRE(handle != NULL && is_granular(size) && flags == 0, CUDA_ERROR_INVALID_VALUE);
    TRY(check_properties(properties));
    CUcontext context = &simulator.contexts[properties->location.id];
    REQUIRE(size <= device_memory_size() - context->used_bytes, CUDA_ERROR_OUT_OF_MEMORY);
    return add_physical(
        (struct physical){.file = memfd_create("simulated physical memory", MFD_CLOEXEC),
                          .device = properties->location.id,
                          .size = size,
                          .taken = size,
                          .is_shareable =
                              properties->handle_types == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR},
        handle);
}

CUresult cuMemExportToShareableHandle(void *file, uintptr_t handle, int kind,
                                      unsigned long long flags) {
    ENTER(cuMemExportToShareableHandle, NEEDS_INIT);
    const struct physical *physical = find(&handles, handle);
    REQUIRE(file != NULL && physical != NULL && physical->is_shareable &&
                kind == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && flags == 0,
            CUDA_ERROR_INVALID_VALUE);
    *(int *)file = dup(physical->file);
    return *(int *)file >= 0 ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

// The file stays the caller's. It does not tell its device, so the current one is taken.
CUresult cuMemImportFromShareableHandle(uintptr_t *handle, void *file, int kind) {
    ENTER(cuMemImportFromShareableHandle, NEEDS_CONTEXT);
    struct stat status;
    REQUIRE(handle != NULL && kind == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR &&
                fstat((int)(intptr_t)file, &status) == 0 && is_granular((size_t)status.st_size),
            CUDA_ERROR_INVALID_VALUE);
    return add_physical((struct physical){.file = fcntl((int)(intptr_t)file, F_DUPFD_CLOEXEC, 0),
                                          .device = current_context->device,
                                          .size = (size_t)status.st_size},
                        handle);
}

CUresult cuMemRelease(uintptr_t handle) {
    ENTER(cuMemRelease, NEEDS_INIT);
    struct physical *physical = find(&handles, handle);
    REQUIRE(physical != NULL, CUDA_ERROR_INVALID_VALUE);
    range_map_remove(&handles, &physical->range);
    drop(physical);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, uintptr_t handle,
                  unsigned long long flags) {
    ENTER(cuMemMap, NEEDS_INIT);
    struct physical *physical = find(&handles, handle);
    const struct range *reserved = find(&reservations, address);
    REQUIRE(physical != NULL && reserved != NULL && address % GRANULARITY == 0 && flags == 0 &&
                is_granular(size) && range_fits(address - reserved->start, size, reserved->size),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(offset == 0 && size == physical->size, CUDA_ERROR_NOT_SUPPORTED);
    struct mapping *mapping = malloc(sizeof *mapping);
    REQUIRE(mapping != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *mapping = (struct mapping){.range = {address, size}, .physical = physical};
    if (!range_map_insert(&mappings, &mapping->range)) {
        free(mapping);
        return CUDA_ERROR_INVALID_VALUE;
    }
    physical->users++;
    void *pages = mmap((void *)address, size, PROT_NONE, MAP_SHARED | MAP_FIXED, physical->file, 0);
    return pages != MAP_FAILED ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

static struct mapping *whole_mapping(CUdeviceptr address, size_t size) {
    struct mapping *mapping = find(&mappings, address);
    return mapping != NULL && mapping->range.start == address && mapping->range.size == size
               ? mapping
               : NULL;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *requests,
                        size_t count) {
    ENTER(cuMemSetAccess, NEEDS_INIT);
    struct mapping *mapping = whole_mapping(address, size);
    REQUIRE(mapping != NULL && requests != NULL && count > 0, CUDA_ERROR_INVALID_VALUE);
    for (const CUmemAccessDesc *request = requests; request < requests + count; request++) {
        TRY(check_device(request->location));
        REQUIRE(request->location.id == mapping->physical->device ||
                    simulator.configuration.peer_access,
                CUDA_ERROR_INVALID_DEVICE);
        mapping->access[request->location.id] = request->flags;
    }
    int access = widest_access(mapping);
    int protection = (access != CU_MEM_ACCESS_FLAGS_PROT_NONE ? PROT_READ : 0) |
                     (access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE ? PROT_WRITE : 0);
    return mprotect((void *)address, size, protection) == 0 ? CUDA_SUCCESS
                                                            : CUDA_ERROR_OPERATING_SYSTEM;
}

// Waits for nothing, so work that still uses the range crashes.
CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    ENTER(cuMemUnmap, NEEDS_INIT);
    struct mapping *mapping = whole_mapping(address, size);
    REQUIRE(mapping != NULL, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(mmap((void *)address, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) != MAP_FAILED,
            CUDA_ERROR_OPERATING_SYSTEM);
    range_map_remove(&mappings, &mapping->range);
    drop(mapping->physical);
    free(mapping);
    return CUDA_SUCCESS;
}
