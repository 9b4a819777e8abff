// What CUDA's images have of their own.
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/numbers.h"

#include <string.h>

#define SEAMLESS_CUBES_VERSION 1106
#define MAX_ANISOTROPY 16 // The driver clamps to it, and has no attribute for it.

struct size_attribute {
    int attribute;
    size_t *limit;
};

static ur_result_t read_sizes(struct backend_device *device, const struct size_attribute *sizes,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        int value = 0;
        TRY(driver_result(device, driver.device_attribute(&value, sizes[i].attribute, device->id),
                          "reading a device attribute"));
        *sizes[i].limit = (size_t)value;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_image_limits(struct backend_device *device, struct image_limits *limits) {
    const struct size_attribute sizes[] = {
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH, &limits->max_buffer_pixels},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, &limits->max_2d[0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT, &limits->max_2d[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, &limits->max_3d[0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT, &limits->max_3d[1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH, &limits->max_3d[2]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS, &limits->max_layers},
    };
    return read_sizes(device, sizes, COUNT_OF(sizes));
}

// Every array is made for surfaces too, so their limits hold where a texture's are higher.
ur_result_t binding_bindless_limits(struct backend_device *device, struct bindless_limits *limits) {
    *limits = (struct bindless_limits){
        .fetches = {[BINDLESS_2D] = true,
                    [BINDLESS_3D] = true,
                    [BINDLESS_1D_USM] = true,
                    [BINDLESS_2D_USM] = true},
        .has_shared_usm = true,
        .has_addressing_by_dimension = true,
        .has_seamless_cubes =
            cuda_major_version * 100 + cuda_minor_version >= SEAMLESS_CUBES_VERSION,
        .max_anisotropy = MAX_ANISOTROPY,
    };
    size_t(*max)[3] = limits->max_extent;
    const struct size_attribute sizes[] = {
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH, &max[BINDLESS_1D][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, &max[BINDLESS_2D][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT, &max[BINDLESS_2D][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, &max[BINDLESS_3D][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT, &max[BINDLESS_3D][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH, &max[BINDLESS_3D][2]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH, &max[BINDLESS_1D_ARRAY][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS, &max[BINDLESS_1D_ARRAY][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH, &max[BINDLESS_2D_ARRAY][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT, &max[BINDLESS_2D_ARRAY][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS, &max[BINDLESS_2D_ARRAY][2]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH, &max[BINDLESS_CUBE][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH, &max[BINDLESS_CUBE][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH, &max[BINDLESS_GATHER][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT, &max[BINDLESS_GATHER][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH, &max[BINDLESS_1D_MIPMAP][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH, &max[BINDLESS_2D_MIPMAP][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT, &max[BINDLESS_2D_MIPMAP][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, &max[BINDLESS_1D_USM][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH, &max[BINDLESS_2D_USM][0]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, &max[BINDLESS_2D_USM][1]},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH, &limits->max_pitch},
        {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, &limits->address_alignment},
        {CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, &limits->pitch_alignment},
    };
    TRY(read_sizes(device, sizes, COUNT_OF(sizes)));
    max[BINDLESS_CUBE][2] = CUBE_FACES;
    memcpy(max[BINDLESS_3D_MIPMAP], max[BINDLESS_3D], sizeof *max);
    return UR_RESULT_SUCCESS;
}

int binding_surface_create(uint64_t *surface, struct driver_array *array) {
    const struct driver_resource resource = {.type = DRIVER_RESOURCE_ARRAY, .pixels = array};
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
