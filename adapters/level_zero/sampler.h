// Samplers. The driver's are each for one device, so a kernel's argument is only the number of a
// kind, and the launch puts its device's sampler in that place. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_SAMPLER_H
#define YOKE_LEVEL_ZERO_SAMPLER_H

#include "adapters/backend/images.h"
#include "adapters/level_zero/context.h"

// The size of that argument, which tells it from an image.
#define SAMPLER_ARGUMENT_BYTES sizeof(uint32_t)

ze_sampler_desc_t sampler_describe(const struct sampler_state *state);

// `device` is one of the context's. The sampler lives until samplers_destroy().
ur_result_t sampler_on_device(struct backend_context *context, const struct backend_device *device,
                              const void *argument, ze_sampler_handle_t *sampler);
void samplers_destroy(struct backend_context *context);

#endif
