// The agents' memory. All of it is address space of this process, which costs nothing until it is
// touched, and faults once it is freed.
#ifndef YOKE_TEST_RIGS_AMD_HSA_MEMORY_H
#define YOKE_TEST_RIGS_AMD_HSA_MEMORY_H

#include "test/rigs/amd/hsa/mock.h"

#define PAGE_BYTES 4096

hsa_agent_t pool_owner(hsa_amd_memory_pool_t pool);

uint64_t memory_available(hsa_agent_t agent);
// Counts bytes against the agent's memory. False when they do not fit.
bool memory_take(hsa_agent_t agent, size_t size);
void memory_give_back(hsa_agent_t agent, size_t size);

// Maps zeroed pages, with mmap's `protection`. Null when that fails.
void *map_aligned(size_t size, size_t alignment, int protection);

// As from a pool of the agent's, and freed like that. Null when there is no room.
void *memory_allocate(hsa_agent_t agent, size_t size);
// Where the block that starts there keeps a file, or -1, which its free closes. Null for no block.
int *memory_file_of(const void *start);

#endif
