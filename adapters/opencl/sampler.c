// Samplers. There are few kinds, so a context keeps one of each that was asked for.
#include "adapters/backend/images.h"
#include "adapters/opencl/context.h"

_Static_assert(CL_ADDRESS_NONE + UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT ==
                   CL_ADDRESS_MIRRORED_REPEAT,
               "addressing modes");

// Intel's driver makes a sampler even for a GPU that has none.
static bool has_samplers(const struct backend_context *context) {
    bool some_device_has = false;
    for (uint32_t i = 0; i < context->member_count; i++) {
        some_device_has |=
            opencl_device_number(context->members[i].device, CL_DEVICE_IMAGE_SUPPORT) != 0;
    }
    return some_device_has;
}

ur_result_t backend_sampler_argument(struct backend_context *context,
                                     const struct sampler_state *state, uint64_t *value,
                                     size_t *size) {
    if (!has_samplers(context)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "no device of the context has samplers");
    }
    TRY(opencl_context_open(context));
    const cl_sampler_properties properties[] = {
        CL_SAMPLER_NORMALIZED_COORDS,
        state->is_normalized,
        CL_SAMPLER_ADDRESSING_MODE,
        CL_ADDRESS_NONE + state->addressing,
        CL_SAMPLER_FILTER_MODE,
        CL_FILTER_NEAREST + state->filter,
        0,
    };
    cl_sampler *sampler =
        &context->samplers[state->addressing * 4 + state->filter * 2 + state->is_normalized];
    cl_int status = CL_SUCCESS;
    mutex_lock(&context->open_lock);
    if (!*sampler) {
        *sampler = clCreateSamplerWithProperties(context->handle, properties, &status);
    }
    *value = (uintptr_t)*sampler;
    mutex_unlock(&context->open_lock);
    *size = sizeof(cl_sampler);
    return opencl_check(status, "clCreateSamplerWithProperties");
}
