// The backend interface: bindless images. Their memory is an image of backend/images.h whose shape
// is bindless, or else USM. A kernel reaches it through a view, whose handle is a plain value.
#ifndef YOKE_BACKEND_BINDLESS_H
#define YOKE_BACKEND_BINDLESS_H

#include "adapters/backend/images.h"

enum bindless_kind {
    BINDLESS_1D,
    BINDLESS_2D,
    BINDLESS_3D,
    BINDLESS_1D_ARRAY,
    BINDLESS_2D_ARRAY,
    BINDLESS_CUBE,
    BINDLESS_GATHER,
    BINDLESS_1D_MIPMAP,
    BINDLESS_2D_MIPMAP,
    BINDLESS_3D_MIPMAP,
    BINDLESS_1D_USM,
    BINDLESS_2D_USM,
    BINDLESS_KIND_COUNT,
};

// All is 0 for a device without bindless images.
struct bindless_limits {
    // As a shape's extent. The first is 0 for a kind that the device lacks.
    size_t max_extent[BINDLESS_KIND_COUNT][3];
    bool fetches[BINDLESS_KIND_COUNT]; // A kernel can read single pixels through a sampled view.
    // For USM, in bytes.
    size_t address_alignment;
    size_t pitch_alignment;
    size_t max_pitch;
    bool has_shared_usm;
    bool has_unsampled_usm;
    bool samples_1d_usm; // Else such a view is only for fetching.
    bool has_addressing_by_dimension;
    bool has_seamless_cubes;
    float max_anisotropy; // 0 for no anisotropic filter.
};

enum bindless_use {
    BINDLESS_AS_MEMORY,
    BINDLESS_UNSAMPLED,
    BINDLESS_SAMPLED,
};

struct view_sampler {
    bool is_normalized;
    bool is_seamless;
    // CLAMP_TO_EDGE in the dimensions that the image lacks, and in that of its layers.
    ur_sampler_addressing_mode_t addressing[3];
    ur_sampler_filter_mode_t filter;
    ur_sampler_filter_mode_t level_filter;
    float min_level;
    float max_level;
    float max_anisotropy;
};

struct view_request {
    // That of `image`, but for the format, which has the same pixel size.
    const struct image_shape *shape;
    struct backend_image *image;        // Outlives the view. Null for USM.
    struct operand memory;              // The USM, with its row pitch.
    const struct view_sampler *sampler; // Null for a view that is read and written as it is.
};

struct image_view {
    struct backend_device *device;
    bool is_sampled;
    // For kernels. No two live views of one device have it, unless only one of them is sampled.
    uint64_t handle;
    void *state; // The backend's.
};

// Optional feature bindless: "has no bindless images".

// `limits` is zeroed on entry.
ur_result_t backend_bindless_limits(struct backend_device *device, struct bindless_limits *limits);
// UNSUPPORTED_IMAGE_FORMAT where the device has no such use of the shape's format. Core asks
// before it makes an image or a view, and has checked the shape against the limits.
ur_result_t backend_bindless_check(struct backend_device *device, const struct image_shape *shape,
                                   enum bindless_use use);

// The pitch that the driver wants for an image in USM. `*pitch` stays as it is where the driver
// wants none of its own, or no image can have such rows.
ur_result_t backend_bindless_pitch(struct backend_context *context, struct backend_device *device,
                                   size_t row_bytes, size_t height, size_t pixel_size,
                                   size_t *pitch);

// One level of a mipmap, as an image with `shape`, which outlives it. It is destroyed before the
// mipmap, and exports another value than the mipmap does.
ur_result_t backend_image_level(struct backend_image *mipmap, uint32_t level,
                                const struct image_shape *shape, struct backend_image **image);

// Sets the view's handle and state.
ur_result_t backend_view_create(struct backend_context *context, const struct view_request *request,
                                struct image_view *view);
void backend_view_destroy(struct backend_context *context, const struct image_view *view);

#endif
