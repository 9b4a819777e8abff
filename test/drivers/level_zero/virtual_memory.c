// Virtual memory: the process's own address space, and files in memory.
#include "test/drivers/level_zero/dma_buf.h"
#include "util/range_map.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// As in Intel's driver, the page size depends on the size that is asked about.
#define SMALL_PAGE ((size_t)64 << 10)
#define LARGE_PAGE ((size_t)2 << 20)
#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

struct _ze_physical_mem_handle_t {
    int file;
    bool is_exportable;
    atomic_bool was_exported; // Intel's driver then never closes the file.
    size_t size;
    atomic_int mappings;
};

struct mapping {
    struct range range;
    ze_physical_mem_handle_t physical;
};

static struct range_map mappings;

bool memory_is_mapped(const void *address) {
    return range_map_find(&mappings, address) != NULL;
}

static size_t page_size(size_t size) {
    return size < LARGE_PAGE ? SMALL_PAGE : LARGE_PAGE;
}

static int protection(ze_memory_access_attribute_t access) {
    return access == ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE ? PROT_READ | PROT_WRITE : PROT_READ;
}

ze_result_t driver_VirtualMemQueryPageSize(ze_context_handle_t context, ze_device_handle_t device,
                                           size_t size, size_t *bytes) {
    (void)context, (void)device;
    *bytes = page_size(size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_VirtualMemReserve(ze_context_handle_t context, const void *wish, size_t size,
                                     void **start) {
    RULE(size > 0 && size % page_size(size) == 0, UNSUPPORTED_SIZE);
    char *room = mmap(host_address(wish), size + LARGE_PAGE, PROT_NONE, RESERVED, -1, 0);
    if (room == MAP_FAILED) {
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }
    size_t lead = align_up((uintptr_t)room, LARGE_PAGE) - (uintptr_t)room;
    munmap(room, lead);
    munmap(room + lead + size, LARGE_PAGE - lead);
    *start = (void *)((uintptr_t)(room + lead) | driver.high_bits);
    context->children++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_VirtualMemFree(ze_context_handle_t context, const void *start, size_t size) {
    pthread_mutex_lock(&driver.lock);
    bool is_unmapped = !range_map_find_overlap(&mappings, &(struct range){(uintptr_t)start, size});
    pthread_mutex_unlock(&driver.lock);
    RULE(is_unmapped, HANDLE_OBJECT_IN_USE);
    munmap(host_address(start), size);
    context->children--;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_PhysicalMemCreate(ze_context_handle_t context, ze_device_handle_t device,
                                     ze_physical_mem_desc_t *description,
                                     ze_physical_mem_handle_t *physical) {
    (void)device;
    TYPED(description, PHYSICAL_MEM_DESC);
    size_t size = description->size;
    RULE(size > 0 && size % page_size(size) == 0, UNSUPPORTED_SIZE);
    if (size > driver.memory_bytes) {
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    int file;
    ze_result_t result = dma_buf_take_request(&(const void *){description->pNext}, size, &file);
    if (result != ZE_RESULT_SUCCESS) {
        return result;
    }
    *physical = allocate(sizeof **physical);
    **physical = (struct _ze_physical_mem_handle_t){
        .file = file >= 0 ? file : dma_buf_create(size), .is_exportable = file >= 0, .size = size};
    context->children++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_PhysicalMemGetProperties(ze_context_handle_t context,
                                            ze_physical_mem_handle_t physical,
                                            ze_physical_mem_properties_t *properties) {
    (void)context;
    TYPED(properties, PHYSICAL_MEM_PROPERTIES);
    properties->size = physical->size;
    physical->was_exported |= properties->pNext != NULL;
    return dma_buf_answer(properties->pNext, physical->is_exportable ? physical->file : -1);
}

ze_result_t driver_PhysicalMemDestroy(ze_context_handle_t context,
                                      ze_physical_mem_handle_t physical) {
    RULE(physical->mappings == 0, HANDLE_OBJECT_IN_USE);
    if (!physical->was_exported) {
        close(physical->file);
    }
    free(physical);
    context->children--;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_VirtualMemMap(ze_context_handle_t context, const void *start, size_t size,
                                 ze_physical_mem_handle_t physical, size_t offset,
                                 ze_memory_access_attribute_t access) {
    (void)context;
    RULE(((uintptr_t)start | size | offset) % page_size(size) == 0, UNSUPPORTED_ALIGNMENT);
    RULE(range_fits(offset, size, physical->size), UNSUPPORTED_SIZE);
    struct mapping *mapping = allocate(sizeof *mapping);
    *mapping = (struct mapping){{(uintptr_t)start, size}, physical};
    pthread_mutex_lock(&driver.lock);
    bool was_unmapped = range_map_insert(&mappings, &mapping->range);
    pthread_mutex_unlock(&driver.lock);
    RULE(was_unmapped, INVALID_ARGUMENT);
    physical->mappings++;
    RULE(mmap(host_address(start), size, protection(access), MAP_SHARED | MAP_FIXED, physical->file,
              (off_t)offset) != MAP_FAILED,
         INVALID_ARGUMENT);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t unmap(const void *start, size_t size) {
    struct mapping *mapping = (struct mapping *)range_map_find(&mappings, start);
    RULE(mapping != NULL && mapping->range.start == (uintptr_t)start && mapping->range.size == size,
         INVALID_ARGUMENT);
    RULE(!lists_use_memory(start, size), HANDLE_OBJECT_IN_USE);
    RULE(regular_lists_lose(start, size), HANDLE_OBJECT_IN_USE);
    RULE(mmap(host_address(start), size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) != MAP_FAILED,
         INVALID_ARGUMENT);
    range_map_remove(&mappings, &mapping->range);
    mapping->physical->mappings--;
    free(mapping);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_VirtualMemUnmap(ze_context_handle_t context, const void *start, size_t size) {
    (void)context;
    pthread_mutex_lock(&driver.lock);
    ze_result_t result = unmap(start, size);
    pthread_mutex_unlock(&driver.lock);
    return result;
}
