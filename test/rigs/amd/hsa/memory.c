#include "test/rigs/amd/hsa/memory.h"

#include "util/list.h"
#include "util/numbers.h"
#include "util/range_map.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE_PAGE_BYTES (2 << 20)
#define PCIE_NUMA_DISTANCE 20

// A pool's handle is its agent's times POOL_KINDS, plus one of these.
enum pool_kind {
    POOL_FINE,
    POOL_ARGUMENTS, // The CPU's only.
    POOL_COARSE,
    POOL_LOCAL, // A GPU's only.
    POOL_KINDS,
};

struct block {
    struct range range;
    hsa_agent_t owner;
    int file;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range_map blocks;
static uint64_t used_bytes[CPU_AGENT + MAX_GPUS + 1];

hsa_agent_t pool_owner(hsa_amd_memory_pool_t pool) {
    return (hsa_agent_t){pool.handle / POOL_KINDS};
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data) {
    enum pool_kind absent = agent.handle == CPU_AGENT ? POOL_LOCAL : POOL_ARGUMENTS;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (enum pool_kind kind = 0; kind < POOL_KINDS && status == HSA_STATUS_SUCCESS; kind++) {
        if (kind != absent) {
            status = visit((hsa_amd_memory_pool_t){agent.handle * POOL_KINDS + kind}, data);
        }
    }
    return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
    static const uint32_t flags[POOL_KINDS] = {
        [POOL_FINE] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
        [POOL_ARGUMENTS] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED |
                           HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
        [POOL_COARSE] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    };
    enum pool_kind kind = pool.handle % POOL_KINDS;
    switch ((unsigned)attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return answer_32(value,
                         kind == POOL_LOCAL ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return answer_32(value, flags[kind]);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return answer_64(value, kind == POOL_LOCAL ? LOCAL_MEMORY_BYTES : AGENT_MEMORY_BYTES);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
        return answer_64(value, PAGE_BYTES);
    case POOL_INFO_RECOMMENDED_GRANULE:
        return answer_64(value, LARGE_PAGE_BYTES);
    default:
        return refuse_attribute(__func__, attribute);
    }
}

// Any GPU can be given access to any pool, over PCIe. The CPU cannot reach a GPU's.
hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value) {
    static const hsa_amd_memory_pool_link_info_t link = {
        .atomic_support_32bit = true,
        .atomic_support_64bit = true,
        .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
        .numa_distance = PCIE_NUMA_DISTANCE,
    };
    bool is_own = pool_owner(pool).handle == agent.handle;
    switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        return answer_32(value, is_own ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                                : agent.handle == CPU_AGENT
                                    ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
                                    : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
        return answer_32(value, !is_own);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        return answer_bytes(value, &link, sizeof link);
    default:
        return refuse_attribute(__func__, attribute);
    }
}

uint64_t memory_available(hsa_agent_t agent) {
    pthread_mutex_lock(&lock);
    uint64_t available = AGENT_MEMORY_BYTES - used_bytes[agent.handle];
    pthread_mutex_unlock(&lock);
    return available;
}

bool memory_take(hsa_agent_t agent, size_t size) {
    pthread_mutex_lock(&lock);
    bool fits = range_fits(used_bytes[agent.handle], size, AGENT_MEMORY_BYTES);
    used_bytes[agent.handle] += fits ? size : 0;
    pthread_mutex_unlock(&lock);
    return fits;
}

void memory_give_back(hsa_agent_t agent, size_t size) {
    pthread_mutex_lock(&lock);
    used_bytes[agent.handle] -= size;
    pthread_mutex_unlock(&lock);
}

void *map_aligned(size_t size, size_t alignment, int protection) {
    size = align_up(size, PAGE_BYTES);
    char *mapped = mmap(NULL, size + alignment, protection,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) {
        return NULL;
    }
    size_t lead = align_up((uintptr_t)mapped, alignment) - (uintptr_t)mapped;
    if (lead > 0) {
        munmap(mapped, lead);
    }
    munmap(mapped + lead + size, alignment - lead);
    return mapped + lead;
}

void *memory_allocate(hsa_agent_t agent, size_t size) {
    if (!memory_take(agent, size)) {
        return NULL;
    }
    void *start = map_aligned(size, size >= LARGE_PAGE_BYTES ? LARGE_PAGE_BYTES : PAGE_BYTES,
                              PROT_READ | PROT_WRITE);
    if (start == NULL) {
        memory_give_back(agent, size);
        return NULL;
    }
    struct block *block = allocate_record(sizeof *block);
    *block = (struct block){{(uintptr_t)start, size}, agent, -1};
    pthread_mutex_lock(&lock);
    if (!range_map_insert(&blocks, &block->range)) {
        fault("out of memory");
    }
    pthread_mutex_unlock(&lock);
    return start;
}

int *memory_file_of(const void *start) {
    pthread_mutex_lock(&lock);
    struct range *range = range_map_find(&blocks, start);
    pthread_mutex_unlock(&lock);
    bool is_start = range != NULL && range->start == (uintptr_t)start;
    return is_start ? &CONTAINER_OF(range, struct block, range)->file : NULL;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **pointer) {
    (void)flags;
    if (size == 0) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    *pointer = memory_allocate(pool_owner(pool), size);
    return *pointer != NULL ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void *pointer) {
    pthread_mutex_lock(&lock);
    struct range *range = range_map_find(&blocks, pointer);
    bool is_start = range != NULL && range->start == (uintptr_t)pointer;
    if (is_start) {
        range_map_remove(&blocks, range);
    }
    pthread_mutex_unlock(&lock);
    if (!is_start) {
        return pointer == NULL ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
    }
    struct block *block = CONTAINER_OF(range, struct block, range);
    munmap(pointer, range->size);
    close(block->file);
    memory_give_back(block->owner, range->size);
    free(block);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void *pointer, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *agent_count,
                                  hsa_agent_t **agents) {
    (void)allocate, (void)agents;
    info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
    pthread_mutex_lock(&lock);
    struct range *range = range_map_find(&blocks, pointer);
    if (range != NULL) {
        info->type = HSA_EXT_POINTER_TYPE_HSA;
        info->agentBaseAddress = info->hostBaseAddress = (void *)range->start;
        info->sizeInBytes = range->size;
        info->agentOwner = CONTAINER_OF(range, struct block, range)->owner;
    }
    pthread_mutex_unlock(&lock);
    if (agent_count != NULL) {
        *agent_count = 0;
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *pointer, size_t size, hsa_agent_t *agents,
                                         int agent_count, hsa_amd_memory_pool_t pool,
                                         uint32_t flags, void **device_pointer) {
    (void)size, (void)agents, (void)agent_count, (void)pool, (void)flags;
    *device_pointer = pointer;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t size) {
    return answer_bytes(to, from, size);
}
