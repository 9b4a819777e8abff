// Memory that a graphics driver has exported, for which any regular file stands.
#include "test/rigs/amd/hsa/memory.h"
#include "util/range_map.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range_map mappings;

hsa_status_t hsa_amd_interop_map_buffer(uint32_t agent_count, hsa_agent_t *agents, int descriptor,
                                        uint32_t flags, size_t *size, void **pointer,
                                        size_t *metadata_size, const void **metadata) {
    (void)agent_count, (void)agents, (void)flags;
    struct stat file;
    void *start = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)
                      ? mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED) {
        return HSA_STATUS_ERROR;
    }
    struct range *range = allocate_record(sizeof *range);
    *range = (struct range){(uintptr_t)start, file.st_size};
    pthread_mutex_lock(&lock);
    if (!range_map_insert(&mappings, range)) {
        fault("out of memory");
    }
    pthread_mutex_unlock(&lock);
    *pointer = start;
    *size = file.st_size;
    if (metadata_size != NULL) {
        *metadata_size = 0;
        *metadata = NULL;
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_interop_unmap_buffer(void *pointer) {
    pthread_mutex_lock(&lock);
    struct range *range = range_map_find(&mappings, pointer);
    if (range == NULL) {
        fault("memory that is not mapped was unmapped");
    }
    range_map_remove(&mappings, range);
    pthread_mutex_unlock(&lock);
    munmap(pointer, range->size);
    free(range);
    return HSA_STATUS_SUCCESS;
}
