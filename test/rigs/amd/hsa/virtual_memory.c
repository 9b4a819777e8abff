// Reserved addresses, and physical memory as files, so that two mappings show the same bytes.
#include "test/rigs/amd/hsa/memory.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct physical_memory {
    int file;
    hsa_agent_t owner;
    size_t size;
};

static hsa_status_t status_of(bool has_succeeded) {
    return has_succeeded ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_amd_vmem_address_reserve_align(void **start, size_t size, uint64_t wish,
                                                uint64_t alignment, uint64_t flags) {
    (void)wish;
    // HIP 7 takes managed memory this way, and maps nothing into it.
    int protection = flags & RESERVE_FOR_HOST_USE ? PROT_READ | PROT_WRITE : PROT_NONE;
    *start = map_aligned(size, size_max(alignment, PAGE_BYTES), protection);
    return *start != NULL ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_vmem_address_reserve(void **start, size_t size, uint64_t wish,
                                          uint64_t flags) {
    return hsa_amd_vmem_address_reserve_align(start, size, wish, PAGE_BYTES, flags);
}

hsa_status_t hsa_amd_vmem_address_free(void *start, size_t size) {
    return status_of(munmap(start, size) == 0);
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size,
                                        hsa_amd_memory_type_t type, uint64_t flags,
                                        hsa_amd_vmem_alloc_handle_t *handle) {
    (void)type, (void)flags;
    if (!memory_take(pool_owner(pool), size)) {
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    struct physical_memory *memory = allocate_record(sizeof *memory);
    *memory = (struct physical_memory){memfd_create("GPU", MFD_CLOEXEC), pool_owner(pool), size};
    if (memory->file < 0 || ftruncate(memory->file, (off_t)size) != 0) {
        fault("cannot make a file for physical memory");
    }
    handle->handle = (uintptr_t)memory;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_export_shareable_handle(int *file, hsa_amd_vmem_alloc_handle_t handle,
                                                  uint64_t flags) {
    (void)flags;
    *file = dup(((const struct physical_memory *)handle.handle)->file);
    return status_of(*file >= 0);
}

hsa_status_t hsa_amd_vmem_import_shareable_handle(int file, hsa_amd_vmem_alloc_handle_t *handle) {
    hsa_agent_t owner = {CPU_AGENT + 1};
    off_t size = lseek(file, 0, SEEK_END);
    if (size <= 0 || !memory_take(owner, (size_t)size)) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    struct physical_memory *memory = allocate_record(sizeof *memory);
    *memory = (struct physical_memory){dup(file), owner, (size_t)size};
    handle->handle = (uintptr_t)memory;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t handle) {
    struct physical_memory *memory = (struct physical_memory *)handle.handle;
    memory_give_back(memory->owner, memory->size);
    close(memory->file);
    free(memory);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_map(void *start, size_t size, size_t offset,
                              hsa_amd_vmem_alloc_handle_t handle, uint64_t flags) {
    (void)flags;
    const struct physical_memory *memory = (const struct physical_memory *)handle.handle;
    return status_of(range_fits(offset, size, memory->size) &&
                     mmap(start, size, PROT_NONE, MAP_SHARED | MAP_FIXED, memory->file,
                          (off_t)offset) != MAP_FAILED);
}

hsa_status_t hsa_amd_vmem_unmap(void *start, size_t size) {
    return status_of(mmap(start, size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
                          0) != MAP_FAILED);
}

// The agents share one page table, so a mapping opens for all with the first that gets access.
hsa_status_t hsa_amd_vmem_set_access(void *start, size_t size,
                                     const hsa_amd_memory_access_desc_t *requests, size_t count) {
    bool is_granted = false;
    for (size_t i = 0; i < count; i++) {
        is_granted |= (requests[i].permissions & HSA_ACCESS_PERMISSION_RW) != 0;
    }
    return status_of(!is_granted || mprotect(start, size, PROT_READ | PROT_WRITE) == 0);
}
