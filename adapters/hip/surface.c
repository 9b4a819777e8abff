// What HIP's images have of their own.
#include "adapters/hip/calls.h"
#include "adapters/stream/status.h"

#define LARGEST_PIXEL 16

static ur_result_t read_limits(struct backend_device *device, hipDeviceProp_tR0600 *properties,
                               struct image_limits *limits) {
    TRY(driver_result(device, hip.hipGetDevicePropertiesR0600(properties, device->id),
                      "describing a device"));
    limits->max_buffer_pixels = (size_t)properties->maxSurface1D;
    limits->max_layers = (size_t)properties->maxSurface1DLayered[1];
    for (int axis = 0; axis < 2; axis++) {
        limits->max_2d[axis] = (size_t)properties->maxSurface2D[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        limits->max_3d[axis] = (size_t)properties->maxSurface3D[axis];
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_image_limits(struct backend_device *device, struct image_limits *limits) {
    return read_limits(device, &(hipDeviceProp_tR0600){0}, limits);
}

// AMD's runtime on Linux has no mipmaps, cube maps or arrays for gathering, and before ROCm 7 its
// samplers take one addressing mode. A view of USM must stay below the limits of an image.
ur_result_t binding_bindless_limits(struct backend_device *device, struct bindless_limits *limits) {
    hipDeviceProp_tR0600 properties = {0};
    struct image_limits sizes = {0};
    TRY(read_limits(device, &properties, &sizes));
    *limits = (struct bindless_limits){
        .max_extent =
            {
                [BINDLESS_1D] = {sizes.max_2d[0]},
                [BINDLESS_2D] = {sizes.max_2d[0], sizes.max_2d[1]},
                [BINDLESS_3D] = {sizes.max_3d[0], sizes.max_3d[1], sizes.max_3d[2]},
                [BINDLESS_1D_ARRAY] = {sizes.max_2d[0], sizes.max_layers},
                [BINDLESS_2D_ARRAY] = {sizes.max_2d[0], sizes.max_2d[1], sizes.max_layers},
                [BINDLESS_1D_USM] = {(size_t)properties.maxTexture1DLinear / LARGEST_PIXEL},
                [BINDLESS_2D_USM] = {sizes.max_2d[0] - 1, sizes.max_2d[1] - 1},
            },
        .fetches[BINDLESS_1D_USM] = true,
        .address_alignment = properties.textureAlignment,
        .pitch_alignment = properties.texturePitchAlignment,
        .max_pitch = sizes.max_2d[0] * LARGEST_PIXEL,
        .has_shared_usm = true,
    };
    return UR_RESULT_SUCCESS;
}

int binding_surface_create(uint64_t *surface, struct driver_array *array) {
    const hipResourceDesc resource = {.resType = DRIVER_RESOURCE_ARRAY, .res = {array}};
    return hip.hipCreateSurfaceObject(surface, &resource);
}

// An array of normalised integers is one of plain integers, and its surface does not scale them.
ur_result_t binding_check_kernel_image(const struct image_shape *shape) {
    switch (shape->format.channelType) {
    case UR_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case UR_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case UR_IMAGE_CHANNEL_TYPE_SNORM_INT16:
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "on HIP, kernels take no images of normalised integers");
    default:
        return UR_RESULT_SUCCESS;
    }
}
