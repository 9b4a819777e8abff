// For a backend without images and samplers.
#include "adapters/backend/images.h"

#include "util/error.h"

// The interface's signatures, whose outputs nothing here writes.
// NOLINTBEGIN(readability-non-const-parameter)

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no images or samplers",
                backend_identity.name);
}

ur_result_t backend_image_limits(struct backend_device *device, struct image_limits *limits) {
    (void)device, (void)limits;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_image_create(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, struct backend_image **image) {
    (void)context, (void)device, (void)shape, (void)image;
    return refuse();
}

void backend_image_destroy(struct backend_image *image) {
    (void)image;
}

ur_native_handle_t backend_image_export(struct backend_image *image) {
    (void)image;
    return 0;
}

ur_result_t backend_image_import(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, ur_native_handle_t native,
                                 bool is_owned, struct backend_image **image) {
    (void)context, (void)device, (void)shape, (void)native, (void)is_owned, (void)image;
    return refuse();
}

ur_result_t backend_image_argument(struct backend_image *image, uint64_t *value) {
    (void)image, (void)value;
    return refuse();
}

ur_result_t backend_sampler_argument(struct backend_context *context,
                                     const struct sampler_state *state, uint64_t *value,
                                     size_t *size) {
    (void)context, (void)state, (void)value, (void)size;
    return refuse();
}

// NOLINTEND(readability-non-const-parameter)
