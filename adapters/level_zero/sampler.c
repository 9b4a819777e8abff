#include "adapters/level_zero/sampler.h"

#include <string.h>

// The bits of a kind.
enum {
    IS_NORMALIZED = 1,
    IS_LINEAR = 2,
    ADDRESSING_SHIFT = 2,
};

static uint32_t kind_of(const struct sampler_state *state) {
    // Level Zero's CLAMP is OpenCL's CLAMP_TO_EDGE.
    static const uint32_t addressings[] = {
        [UR_SAMPLER_ADDRESSING_MODE_NONE] = ZE_SAMPLER_ADDRESS_MODE_NONE,
        [UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE] = ZE_SAMPLER_ADDRESS_MODE_CLAMP,
        [UR_SAMPLER_ADDRESSING_MODE_CLAMP] = ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
        [UR_SAMPLER_ADDRESSING_MODE_REPEAT] = ZE_SAMPLER_ADDRESS_MODE_REPEAT,
        [UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT] = ZE_SAMPLER_ADDRESS_MODE_MIRROR,
    };
    return addressings[state->addressing] << ADDRESSING_SHIFT |
           (state->filter == UR_SAMPLER_FILTER_MODE_LINEAR ? IS_LINEAR : 0) |
           (state->is_normalized ? IS_NORMALIZED : 0);
}

static ze_sampler_desc_t describe_kind(uint32_t kind) {
    return (ze_sampler_desc_t){
        .stype = ZE_STRUCTURE_TYPE_SAMPLER_DESC,
        .addressMode = kind >> ADDRESSING_SHIFT,
        .filterMode =
            kind & IS_LINEAR ? ZE_SAMPLER_FILTER_MODE_LINEAR : ZE_SAMPLER_FILTER_MODE_NEAREST,
        .isNormalized = kind & IS_NORMALIZED,
    };
}

ze_sampler_desc_t sampler_describe(const struct sampler_state *state) {
    return describe_kind(kind_of(state));
}

ur_result_t backend_sampler_argument(struct backend_context *context,
                                     const struct sampler_state *state, uint64_t *value,
                                     size_t *size) {
    bool has_samplers = false;
    for (uint32_t i = 0; i < context->device_count; i++) {
        has_samplers |= context->members[i].device->images.maxSamplers > 0;
    }
    if (!has_samplers) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "no device of the context has samplers");
    }
    *value = kind_of(state);
    *size = SAMPLER_ARGUMENT_BYTES;
    return UR_RESULT_SUCCESS;
}

ur_result_t sampler_on_device(struct backend_context *context, const struct backend_device *device,
                              const void *argument, ze_sampler_handle_t *sampler) {
    uint32_t kind;
    memcpy(&kind, argument, sizeof kind);
    const ze_sampler_desc_t description = describe_kind(kind);
    ze_sampler_handle_t *kept = &context_member_for(context, device->handle)->samplers[kind];
    TRY(context_open(context));
    SCOPED_LOCK(&context->lock);
    *sampler = *kept;
    ur_result_t result = *sampler != NULL ? UR_RESULT_SUCCESS
                                          : ZE(SamplerCreate, context->handle, device->handle,
                                               &description, sampler);
    *kept = result == UR_RESULT_SUCCESS ? *sampler : NULL;
    return result;
}

void samplers_destroy(struct backend_context *context) {
    for (uint32_t i = 0; i < context->device_count; i++) {
        for (uint32_t kind = 0; kind < SAMPLER_KINDS; kind++) {
            if (context->members[i].samplers[kind] != NULL) {
                ze.SamplerDestroy(context->members[i].samplers[kind]);
            }
        }
    }
}
