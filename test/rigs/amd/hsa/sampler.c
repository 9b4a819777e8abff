// Samplers, which only a user's kernel would read. ROCm 6's headers lack the second form, and none
// of these reads a description, so HSA's headers are left out.
#include <stdint.h>

#define STATUS_SUCCESS 0
// HIP copies this much from a handle into a texture object.
#define DESCRIPTOR_BYTES 32

int hsa_ext_sampler_create(uint64_t agent, const void *description, uint64_t *sampler);
int hsa_ext_sampler_create_v2(uint64_t agent, const void *description, uint64_t *sampler);
int hsa_ext_sampler_destroy(uint64_t agent, uint64_t sampler);

int hsa_ext_sampler_create(uint64_t agent, const void *description, uint64_t *sampler) {
    (void)agent, (void)description;
    static const char descriptor[DESCRIPTOR_BYTES];
    *sampler = (uintptr_t)descriptor;
    return STATUS_SUCCESS;
}

int hsa_ext_sampler_create_v2(uint64_t agent, const void *description, uint64_t *sampler) {
    return hsa_ext_sampler_create(agent, description, sampler);
}

int hsa_ext_sampler_destroy(uint64_t agent, uint64_t sampler) {
    (void)agent, (void)sampler;
    return STATUS_SUCCESS;
}
