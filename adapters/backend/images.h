// The backend interface: images and samplers.
// Optional feature images: "has no images or samplers".
#ifndef YOKE_BACKEND_IMAGES_H
#define YOKE_BACKEND_IMAGES_H

#include "adapters/backend/command.h"

// Sizes are in pixels. All is 0 for a device without images.
struct image_limits {
    bool has_images;
    bool has_srgb;
    bool spans_context; // One image serves all devices of a context, and the driver moves it.
    size_t max_2d[2];   // The first is also the limit in one dimension.
    size_t max_3d[3];
    size_t max_layers;
    size_t max_buffer_pixels;
    uint32_t read_arguments;
    uint32_t write_arguments;
    uint32_t read_write_arguments;
    uint32_t samplers;
};

// `limits` is zeroed on entry.
ur_result_t backend_image_limits(struct backend_device *device, struct image_limits *limits);

#define CUBE_FACES 6

struct image_shape {
    ur_mem_type_t type;
    ur_image_format_t format;
    ur_mem_flags_t access;
    size_t pixel_size;
    // Unused dimensions are 1. An array's layers are the dimension after its images' last.
    // A cube map's faces are its layers.
    size_t extent[3];
    uint32_t levels;  // Over 1 for a mipmap, whose first level has the extent.
    bool is_bindless; // Kernels get it through backend/bindless.h, and never as an argument.
    bool is_in_usm;   // It is a bindless view's, whose pixels lie in the client's USM.
};

// UNSUPPORTED_IMAGE_FORMAT for a format that the device lacks. The shape outlives the image.
ur_result_t backend_image_create(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, struct backend_image **image);
void backend_image_destroy(struct backend_image *image);

// The driver's own object, which stays the image's.
ur_native_handle_t backend_image_export(struct backend_image *image);
// Wraps one, and takes it over when `is_owned`.
ur_result_t backend_image_import(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, ur_native_handle_t native,
                                 bool is_owned, struct backend_image **image);

struct backend_function;

// What a kernel is given for an image.
ur_result_t backend_image_argument(struct backend_image *image,
                                   const struct backend_function *function, uint64_t *value);

struct sampler_state {
    bool is_normalized;
    ur_sampler_addressing_mode_t addressing;
    ur_sampler_filter_mode_t filter;
};

// What a kernel is given for a sampler: `size` bytes of `value`, good while the context lives.
ur_result_t backend_sampler_argument(struct backend_context *context,
                                     const struct sampler_state *state, uint64_t *value,
                                     size_t *size);

#endif
