// Samplers. They never change. A kernel keeps a sampler's value, and not the sampler.
#ifndef YOKE_CORE_STORAGE_SAMPLER_H
#define YOKE_CORE_STORAGE_SAMPLER_H

#include "adapters/backend/images.h"
#include "adapters/core/base/context.h"

struct ur_sampler_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    struct sampler_state state;
    uint64_t value; // As backend_sampler_argument gave them.
    size_t size;
    ur_native_handle_t imported; // The client's object that it was made from, or 0.
    bool owns_imported;
};

ur_result_t sampler_create(ur_context_handle_t context, const struct sampler_state *state,
                           ur_sampler_handle_t *handle);

#endif
