// What CUDA's images have of their own.
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/numbers.h"

ur_result_t binding_image_limits(struct backend_device *device, struct image_limits *limits) {
    const struct {
        int attribute;
        size_t *limit;
    } sizes[] = {
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH, &limits->max_buffer_pixels},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, &limits->max_2d[0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT, &limits->max_2d[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, &limits->max_3d[0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT, &limits->max_3d[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH, &limits->max_3d[2]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS, &limits->max_layers},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int value = 0;
        TRY(driver_result(device, driver.device_attribute(&value, sizes[i].attribute, device->id),
                          "reading a device attribute"));
        *sizes[i].limit = (size_t)value;
    }
    return UR_RESULT_SUCCESS;
}

int binding_surface_create(uint64_t *surface, struct driver_array *array) {
    const CUDA_RESOURCE_DESC resource = {.resType = DRIVER_RESOURCE_ARRAY, .res = {array}};
    return cuda.cuSurfObjectCreate(surface, &resource);
}

// A surface converts nothing, and DPC++'s code takes a pixel as the four values that it asks for.
ur_result_t binding_check_kernel_image(const struct image_shape *shape) {
    if (shape->format.channelOrder != UR_IMAGE_CHANNEL_ORDER_RGBA ||
        (shape->pixel_size != 4 * sizeof(uint32_t) &&
         shape->format.channelType != UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "on CUDA, kernels take RGBA images of 32-bit integers, floats or halves");
    }
    return UR_RESULT_SUCCESS;
}
