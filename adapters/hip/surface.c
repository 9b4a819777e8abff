// What HIP's images have of their own.
#include "adapters/hip/calls.h"
#include "adapters/stream/status.h"

ur_result_t binding_image_limits(struct backend_device *device, struct image_limits *limits) {
    hipDeviceProp_tR0600 properties = {0};
    TRY(driver_result(device, hip.hipGetDevicePropertiesR0600(&properties, device->id),
                      "describing a device"));
    limits->max_buffer_pixels = (size_t)properties.maxSurface1D;
    limits->max_layers = (size_t)properties.maxSurface1DLayered[1];
    for (int axis = 0; axis < 2; axis++) {
        limits->max_2d[axis] = (size_t)properties.maxSurface2D[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        limits->max_3d[axis] = (size_t)properties.maxSurface3D[axis];
    }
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
