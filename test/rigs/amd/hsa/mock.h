// A libhsa-runtime64 with no device behind it, for AMD's real HIP runtime to run on. Memory is the
// host's. The runtime's own copy and fill kernels take effect, and no other kernel does.
// All of it is thread-safe.
#ifndef YOKE_TEST_RIGS_AMD_HSA_MOCK_H
#define YOKE_TEST_RIGS_AMD_HSA_MOCK_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>
#include <pthread.h>
#include <stdio.h>

// The header declares it with empty parentheses, which is no prototype in C.
hsa_status_t hsa_init(void); // NOLINT(readability-redundant-declaration)

// The headers may be those of any rig, and ROCm 6.0's lack these.
enum {
    AGENT_INFO_MEMORY_PROPERTIES = 0xA114,
    AGENT_INFO_SCRATCH_LIMIT_MAX = 0xA116,
    AGENT_INFO_SCRATCH_LIMIT_CURRENT = 0xA117,
    POOL_INFO_RECOMMENDED_GRANULE = 18,
    RESERVE_FOR_HOST_USE = 1,
};
#if HSA_AMD_INTERFACE_VERSION_MINOR < 8
hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t to, hsa_agent_t from,
                                                      uint32_t *engines);
#endif
#if HSA_AMD_INTERFACE_VERSION_MINOR < 6
hsa_status_t hsa_amd_vmem_address_reserve_align(void **start, size_t size, uint64_t wish,
                                                uint64_t alignment, uint64_t flags);
#endif

#define MAX_GPUS 8
#define MAX_GROUP_SIZE 1024
#define LOCAL_MEMORY_BYTES (64 << 10)
#define AGENT_MEMORY_BYTES ((uint64_t)64 << 30)

// The GPUs' handles follow it.
#define CPU_AGENT 1

struct model {
    const char *name;
    const char *features;
    uint32_t chip_id;
    uint32_t machine; // The lowest byte of a code object's e_flags.
    uint32_t wavefront_size;
    uint32_t compute_units;
    uint32_t simds_per_unit;
    bool has_images;
};

struct settings {
    const struct model *model;
    uint32_t gpu_count;
    uint32_t kernel_microseconds;
    FILE *launch_file; // Or null.
};

// Fixed once hsa_init has returned.
extern struct settings settings;

// Says on standard error that the mock has no answer, and gives an error.
hsa_status_t refuse_attribute(const char *function, unsigned attribute);

// Ends the process, as a GPU's fault does.
_Noreturn void fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Zeroed. Running out is a fault.
void *allocate_record(size_t size);

// With all signals blocked. Failing to is a fault.
pthread_t start_thread(void *(*run)(void *), void *argument);

// Each writes the answer to a query, and gives success.
hsa_status_t answer_bytes(void *value, const void *bytes, size_t size);
hsa_status_t answer_bool(void *value, bool answer);
hsa_status_t answer_16(void *value, uint16_t answer);
hsa_status_t answer_32(void *value, uint32_t answer);
hsa_status_t answer_64(void *value, uint64_t answer);

#endif
