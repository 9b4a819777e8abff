#include "adapters/core/storage/sampler.h"

#include "adapters/backend/native.h"

static struct object_allocator sampler_allocator = OBJECT_ALLOCATOR_OF(struct ur_sampler_handle_t_);

ur_result_t sampler_create(ur_context_handle_t context, const struct sampler_state *state,
                           ur_sampler_handle_t *handle) {
    uint64_t value;
    size_t size;
    TRY(backend_sampler_argument(context->backend, state, &value, &size));
    ur_sampler_handle_t sampler = object_create(&sampler_allocator, HANDLE_SAMPLER);
    if (!sampler) {
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    sampler->context = context;
    sampler->state = *state;
    sampler->value = value;
    sampler->size = size;
    *handle = sampler;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_sampler_create(ur_context_handle_t context, const ur_sampler_desc_t *description,
                                ur_sampler_handle_t *handle) {
    struct sampler_state state = {description->normalizedCoords, description->addressingMode,
                                  description->filterMode};
    return sampler_create(context, &state, handle);
}

ur_result_t core_sampler_retain(ur_sampler_handle_t sampler) {
    return object_retain(&sampler->object);
}

ur_result_t core_sampler_release(ur_sampler_handle_t sampler) {
    if (object_release(&sampler->object)) {
        ur_context_handle_t context = sampler->context;
        if (sampler->owns_imported) {
            backend_sampler_release(sampler->imported);
        }
        object_destroy(&sampler_allocator, &sampler->object);
        context_drop(context);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_sampler_get_info(ur_sampler_handle_t sampler, ur_sampler_info_t query,
                                  const struct reply *reply) {
    switch (query) {
    case UR_SAMPLER_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&sampler->object));
    case UR_SAMPLER_INFO_CONTEXT:
        return reply_pointer(reply, sampler->context);
    case UR_SAMPLER_INFO_NORMALIZED_COORDS:
        return reply_number(reply, sampler->state.is_normalized);
    case UR_SAMPLER_INFO_ADDRESSING_MODE:
        return reply_number(reply, sampler->state.addressing);
    case UR_SAMPLER_INFO_FILTER_MODE:
        return reply_number(reply, sampler->state.filter);
    default:
        return reply_unsupported(query);
    }
}
