// Images. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_IMAGE_H
#define YOKE_LEVEL_ZERO_IMAGE_H

#include "adapters/backend/images.h"
#include "adapters/level_zero/context.h"

struct backend_image {
    struct backend_context *context;
    ze_image_handle_t handle;
    bool is_row_array;
    bool is_borrowed;
};

// The driver's description of an image, whose chain leads into this structure: it must not move.
struct image_description {
    ze_image_desc_t image;
    ze_srgb_ext_desc_t srgb;
    ze_image_bindless_exp_desc_t bindless; // In the chain if the shape is bindless.
};

// `next`, or null, ends the chain. UNSUPPORTED_IMAGE_FORMAT for a format that the driver lacks.
ur_result_t image_describe(const struct backend_device *device, const struct image_shape *shape,
                           const void *next, struct image_description *description);

// As backend_image_create(), but the pixels lie in the memory that `import` names: a description
// such as ze_external_memory_import_fd_t, or null for new memory. A bindless image is resident.
ur_result_t image_create_in(struct backend_context *context, struct backend_device *device,
                            const struct image_shape *shape, const void *import,
                            struct backend_image **image);

#endif
