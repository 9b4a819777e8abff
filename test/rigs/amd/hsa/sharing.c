// Handles for blocks. A shared block becomes a file, which other processes open through /proc.
#include "test/rigs/amd/hsa/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool map_over(void *start, size_t size, int file) {
    return mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
}

hsa_status_t hsa_amd_ipc_memory_create(void *start, size_t size, hsa_amd_ipc_memory_t *handle) {
    int *file = memory_file_of(start);
    if (file == NULL) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (*file < 0) {
        *file = memfd_create("shared GPU memory", MFD_CLOEXEC);
        if (write(*file, start, size) != (ssize_t)size || !map_over(start, size, *file)) {
            fault("cannot move a block into a file");
        }
    }
    *handle = (hsa_amd_ipc_memory_t){{(uint32_t)getpid(), (uint32_t)*file}};
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t size,
                                       uint32_t agent_count, const hsa_agent_t *agents,
                                       void **start) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/fd/%u", handle->handle[0], handle->handle[1]);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    *start = memory_allocate(agent_count > 0 ? agents[0] : (hsa_agent_t){CPU_AGENT + 1}, size);
    bool is_mapped = *start != NULL && map_over(*start, size, file);
    close(file);
    return is_mapped ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_ipc_memory_detach(void *start) {
    return hsa_amd_memory_pool_free(start);
}
