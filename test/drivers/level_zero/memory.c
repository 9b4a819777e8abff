// Contexts and allocations. Memory is the OpenCL runtime's host USM, unless it is a file.
#include "test/drivers/level_zero/dma_buf.h"
#include "util/range_map.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct allocation {
    struct range range;
    ze_context_handle_t context;
    ze_device_handle_t owner; // Null for host memory.
    uint32_t type;
    int file;         // Or -1.
    bool is_resident; // Counted against the owner's memory.
    bool is_resident_on_peer;
};

static struct range_map allocations;

static struct allocation *find(const void *address) {
    return (struct allocation *)range_map_find(&allocations, address);
}

ze_result_t driver_ContextCreate(ze_driver_handle_t handle, const ze_context_desc_t *description,
                                 ze_context_handle_t *context) {
    (void)handle;
    TYPED(description, CONTEXT_DESC);
    *context = allocate(sizeof **context);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_ContextDestroy(ze_context_handle_t context) {
    RULE(context->children == 0, HANDLE_OBJECT_IN_USE);
    free(context);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t check_size(const ze_relaxed_allocation_limits_exp_desc_t *relaxed, size_t size,
                              size_t alignment) {
    if (relaxed != NULL) {
        TYPED(relaxed, RELAXED_ALLOCATION_LIMITS_EXP_DESC);
        RULE(!driver.is_old && relaxed->flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
             INVALID_ARGUMENT);
    }
    RULE(size > 0 && size <= (relaxed != NULL ? driver.memory_bytes : driver.allocation_limit),
         UNSUPPORTED_SIZE);
    RULE(alignment == 0 || is_power_of_two(alignment), UNSUPPORTED_ALIGNMENT);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t add_allocation(ze_context_handle_t context, ze_device_handle_t owner,
                                  uint32_t type, const void *chain, size_t size, size_t alignment,
                                  void **pointer) {
    int file;
    ze_result_t result = dma_buf_take_request(&chain, size, &file);
    if (result == ZE_RESULT_SUCCESS) {
        result = check_size(chain, size, alignment);
    }
    if (result == ZE_RESULT_SUCCESS) {
        *pointer = file >= 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                             : OPENCL_EXTENSION(clHostMemAllocINTEL)(driver.context, NULL, size,
                                                                     (cl_uint)alignment, NULL);
        bool has_failed = *pointer == NULL || *pointer == MAP_FAILED;
        result = has_failed ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY : result;
    }
    if (result != ZE_RESULT_SUCCESS) {
        close(file);
        return result;
    }
    if (type == ZE_MEMORY_TYPE_DEVICE) {
        *pointer = (void *)((uintptr_t)*pointer | driver.high_bits);
    }
    struct allocation *allocation = allocate(sizeof *allocation);
    *allocation = (struct allocation){.range = {(uintptr_t)*pointer, size},
                                      .context = context,
                                      .owner = owner,
                                      .type = type,
                                      .file = file};
    context->children++;
    pthread_mutex_lock(&driver.lock);
    if (!range_map_insert(&allocations, &allocation->range)) {
        abort();
    }
    pthread_mutex_unlock(&driver.lock);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_MemAllocHost(ze_context_handle_t context,
                                const ze_host_mem_alloc_desc_t *on_host, size_t size,
                                size_t alignment, void **pointer) {
    TYPED(on_host, HOST_MEM_ALLOC_DESC);
    return add_allocation(context, NULL, ZE_MEMORY_TYPE_HOST, on_host->pNext, size, alignment,
                          pointer);
}

ze_result_t driver_MemAllocDevice(ze_context_handle_t context,
                                  const ze_device_mem_alloc_desc_t *on_device, size_t size,
                                  size_t alignment, ze_device_handle_t device, void **pointer) {
    TYPED(on_device, DEVICE_MEM_ALLOC_DESC);
    return add_allocation(context, device, ZE_MEMORY_TYPE_DEVICE, on_device->pNext, size, alignment,
                          pointer);
}

ze_result_t driver_MemAllocShared(ze_context_handle_t context,
                                  const ze_device_mem_alloc_desc_t *on_device,
                                  const ze_host_mem_alloc_desc_t *on_host, size_t size,
                                  size_t alignment, ze_device_handle_t device, void **pointer) {
    TYPED(on_host, HOST_MEM_ALLOC_DESC);
    TYPED(on_device, DEVICE_MEM_ALLOC_DESC);
    return add_allocation(context, device, ZE_MEMORY_TYPE_SHARED, on_device->pNext, size, alignment,
                          pointer);
}

// All zeros when the context has no allocation there.
static struct allocation describe(ze_context_handle_t context, const void *address) {
    pthread_mutex_lock(&driver.lock);
    const struct allocation *found = find(address);
    struct allocation copy =
        found != NULL && found->context == context ? *found : (struct allocation){0};
    pthread_mutex_unlock(&driver.lock);
    return copy;
}

ze_result_t driver_MemGetAllocProperties(ze_context_handle_t context, const void *address,
                                         ze_memory_allocation_properties_t *properties,
                                         ze_device_handle_t *device) {
    TYPED(properties, MEMORY_ALLOCATION_PROPERTIES);
    struct allocation allocation = describe(context, address);
    properties->type = allocation.type;
    if (device != NULL) {
        *device = allocation.owner;
    }
    return dma_buf_answer(properties->pNext, allocation.context != NULL ? allocation.file : -1);
}

ze_result_t driver_MemGetAddressRange(ze_context_handle_t context, const void *address,
                                      void **start, size_t *size) {
    struct allocation allocation = describe(context, address);
    RULE(allocation.type != ZE_MEMORY_TYPE_UNKNOWN, INVALID_ARGUMENT);
    *start = (void *)allocation.range.start;
    *size = allocation.range.size;
    return ZE_RESULT_SUCCESS;
}

// As in Intel's driver, a device's memory runs out only when pages are wanted.
static ze_result_t make_resident(ze_context_handle_t context, ze_device_handle_t device,
                                 void *pointer, size_t size) {
    if (memory_is_mapped(pointer)) {
        return ZE_RESULT_SUCCESS;
    }
    struct allocation *allocation = find(pointer);
    RULE(allocation != NULL && allocation->context == context, INVALID_ARGUMENT);
    RULE(memory_is_reachable(device, pointer, size), INVALID_ARGUMENT);
    if (allocation->owner == NULL) {
        return ZE_RESULT_SUCCESS;
    }
    allocation->is_resident_on_peer |= root_of(allocation->owner) != root_of(device);
    if (allocation->owner == device && !allocation->is_resident) {
        if (!range_fits(device->used_bytes, allocation->range.size, driver.memory_bytes)) {
            return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        device->used_bytes += allocation->range.size;
        allocation->is_resident = true;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_ContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device,
                                             void *pointer, size_t size) {
    pthread_mutex_lock(&driver.lock);
    ze_result_t result = make_resident(context, device, pointer, size);
    pthread_mutex_unlock(&driver.lock);
    return result;
}

static ze_result_t forget_allocation(ze_context_handle_t context, void *pointer) {
    struct allocation *allocation = find(pointer);
    RULE(allocation != NULL && allocation->range.start == (uintptr_t)pointer, INVALID_ARGUMENT);
    RULE(allocation->context == context, INVALID_ARGUMENT);
    RULE(!lists_use_memory(pointer, allocation->range.size), HANDLE_OBJECT_IN_USE);
    RULE(regular_lists_lose(pointer, allocation->range.size), HANDLE_OBJECT_IN_USE);
    if (allocation->is_resident) {
        allocation->owner->used_bytes -= allocation->range.size;
    }
    range_map_remove(&allocations, &allocation->range);
    free(allocation);
    context->children--;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_MemFree(ze_context_handle_t context, void *pointer) {
    struct allocation allocation = describe(context, pointer);
    pthread_mutex_lock(&driver.lock);
    ze_result_t result = forget_allocation(context, pointer);
    pthread_mutex_unlock(&driver.lock);
    if (result == ZE_RESULT_SUCCESS && allocation.file >= 0) {
        munmap(host_address(pointer), allocation.range.size);
        close(allocation.file);
    } else if (result == ZE_RESULT_SUCCESS) {
        OPENCL_EXTENSION(clMemFreeINTEL)(driver.context, host_address(pointer));
    }
    return result;
}

bool memory_is_allocated(const void *address) {
    return find(address) != NULL;
}

bool memory_is_reachable(ze_device_handle_t device, const void *start, size_t size) {
    const struct allocation *allocation = find(start);
    return allocation == NULL ||
           (range_fits((uintptr_t)start - allocation->range.start, size, allocation->range.size) &&
            (allocation->owner == NULL || allocation->owner == device || !driver.is_old));
}

bool memory_can_follow(ze_device_handle_t device, const void *place) {
    const void *pointer = NULL;
    if (find(place) != NULL && memory_is_reachable(device, place, sizeof pointer)) {
        // The client may be signalling to the kernel through these bytes.
        const unsigned char *bytes = host_address(place);
        for (size_t i = 0; i < sizeof pointer; i++) {
            ((unsigned char *)&pointer)[i] = __atomic_load_n(&bytes[i], __ATOMIC_RELAXED);
        }
    }
    const struct allocation *target = find(pointer);
    return target == NULL || target->type != ZE_MEMORY_TYPE_DEVICE ||
           root_of(target->owner) == root_of(device) || target->is_resident_on_peer;
}

bool memory_is_large(const void *address) {
    const struct allocation *allocation = find(address);
    return allocation != NULL && allocation->range.size > driver.allocation_limit;
}
