// DPC++'s samplers.
#include "adapters/stream/binding.h"
#include "util/error.h"

static bool some_device_has_images(void) {
    uint32_t count;
    const struct device_facts *facts = device_list(&count);
    bool has_images = false;
    for (uint32_t i = 0; i < count; i++) {
        has_images |= facts[i].device->has_images;
    }
    return has_images;
}

// DPC++ samples in the kernel's own code, which reads the settings from one word.
ur_result_t backend_sampler_argument(struct backend_context *context,
                                     const struct sampler_state *state, uint64_t *value,
                                     size_t *size) {
    (void)context;
    if (!some_device_has_images()) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "no device of %s has images, so there are no samplers", binding.driver_name);
    }
    // The code for the repeating modes, which exist only for normalized coordinates, scales them
    // itself. With this bit set they would be scaled once more before it.
    bool needs_scaling = state->is_normalized &&
                         state->addressing != UR_SAMPLER_ADDRESSING_MODE_REPEAT &&
                         state->addressing != UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT;
    *value =
        (uint64_t)needs_scaling | (uint64_t)state->filter << 1 | (uint64_t)state->addressing << 2;
    *size = sizeof(uint32_t);
    return UR_RESULT_SUCCESS;
}
