// Images, as CUDA arrays that kernels reach through surfaces, and DPC++'s samplers.
#include "adapters/core/backend/images.h"
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/track.h"
#include "util/numbers.h"

#include <stdlib.h>

struct backend_image {
    struct backend_device *device;
    const struct image_shape *shape;
    void *array;
    bool is_owned;
    bool has_surface;
    unsigned long long surface;
};

ur_result_t backend_image_limits(struct backend_device *device, struct image_limits *limits) {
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
    limits->has_images = true;
    // Surfaces and samplers are parameters like any other.
    limits->read_arguments = limits->write_arguments = limits->read_write_arguments =
        limits->samplers = (uint32_t)(device->facts->max_parameter_bytes / sizeof(uint64_t));
    return UR_RESULT_SUCCESS;
}

// 0 where CUDA has none.
static const int array_formats[UR_IMAGE_CHANNEL_TYPE_FLOAT + 1] = {
    [UR_IMAGE_CHANNEL_TYPE_UNORM_INT8] = CU_AD_FORMAT_UNSIGNED_INT8,
    [UR_IMAGE_CHANNEL_TYPE_UNORM_INT16] = CU_AD_FORMAT_UNSIGNED_INT16,
    [UR_IMAGE_CHANNEL_TYPE_SNORM_INT8] = CU_AD_FORMAT_SIGNED_INT8,
    [UR_IMAGE_CHANNEL_TYPE_SNORM_INT16] = CU_AD_FORMAT_SIGNED_INT16,
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8] = CU_AD_FORMAT_UNSIGNED_INT8,
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16] = CU_AD_FORMAT_UNSIGNED_INT16,
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32] = CU_AD_FORMAT_UNSIGNED_INT32,
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8] = CU_AD_FORMAT_SIGNED_INT8,
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16] = CU_AD_FORMAT_SIGNED_INT16,
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32] = CU_AD_FORMAT_SIGNED_INT32,
    [UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT] = CU_AD_FORMAT_HALF,
    [UR_IMAGE_CHANNEL_TYPE_FLOAT] = CU_AD_FORMAT_FLOAT,
};

static const unsigned channel_counts[UR_IMAGE_CHANNEL_ORDER_SRGBA + 1] = {
    [UR_IMAGE_CHANNEL_ORDER_R] = 1,
    [UR_IMAGE_CHANNEL_ORDER_RG] = 2,
    [UR_IMAGE_CHANNEL_ORDER_RGBA] = 4,
};

// CUDA counts layers as depth, and gives 0 for a dimension that an array lacks.
static ur_result_t describe(const struct image_shape *shape, CUDA_ARRAY3D_DESCRIPTOR *description) {
    *description = (CUDA_ARRAY3D_DESCRIPTOR){
        .Width = shape->extent[0],
        .Format = array_formats[shape->format.channelType],
        .NumChannels = channel_counts[shape->format.channelOrder],
        .Flags = CUDA_ARRAY3D_SURFACE_LDST,
    };
    if (description->Format == 0 || description->NumChannels == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "CUDA has no images of channel order %d and channel type %d",
                    shape->format.channelOrder, shape->format.channelType);
    }
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY) {
        description->Depth = shape->extent[1];
    } else if (shape->type != UR_MEM_TYPE_IMAGE1D) {
        description->Height = shape->extent[1];
        description->Depth = shape->type == UR_MEM_TYPE_IMAGE2D ? 0 : shape->extent[2];
    }
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY || shape->type == UR_MEM_TYPE_IMAGE2D_ARRAY) {
        description->Flags |= CUDA_ARRAY3D_LAYERED;
    }
    return UR_RESULT_SUCCESS;
}

// The device is current.
static ur_result_t wrap(struct backend_image fields, struct backend_image **image) {
    struct backend_image *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    *made = fields;
    const CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY, .res = {fields.array}};
    int status = made->has_surface ? cuda.cuSurfObjectCreate(&made->surface, &resource) : 0;
    if (status == DRIVER_SUCCESS) {
        *image = made;
    } else {
        free(made);
    }
    return driver_result(fields.device, status, "creating a surface");
}

ur_result_t backend_image_create(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, struct backend_image **image) {
    (void)context;
    CUDA_ARRAY3D_DESCRIPTOR description;
    void *array = NULL;
    TRY(describe(shape, &description));
    TRY(device_enter(device));
    int status = cuda.cuArray3DCreate_v2(&array, &description);
    // Rows and layered arrays have tighter limits than those that UR can state.
    if (status == DRIVER_INVALID_VALUE) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_IMAGE_SIZE, status,
                           "%s has no image of this type with %zu by %zu by %zu pixels",
                           device->name, shape->extent[0], shape->extent[1], shape->extent[2]);
    }
    TRY(driver_result(device, status, "creating an image"));
    ur_result_t result = wrap((struct backend_image){device, shape, array, true, true, 0}, image);
    if (result != UR_RESULT_SUCCESS) {
        cuda.cuArrayDestroy(array);
    }
    return result;
}

void backend_image_destroy(struct backend_image *image) {
    binding_activate(image->device);
    if (image->has_surface) {
        cuda.cuSurfObjectDestroy(image->surface);
    }
    if (image->is_owned) {
        cuda.cuArrayDestroy(image->array);
    }
    free(image);
}

ur_native_handle_t backend_image_export(struct backend_image *image) {
    return (ur_native_handle_t)image->array;
}

ur_result_t backend_image_import(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, ur_native_handle_t native,
                                 bool is_owned, struct backend_image **image) {
    (void)context;
    CUDA_ARRAY3D_DESCRIPTOR wanted;
    CUDA_ARRAY3D_DESCRIPTOR found;
    TRY(describe(shape, &wanted));
    TRY(device_enter(device));
    TRY(driver_result(device, cuda.cuArray3DGetDescriptor_v2(&found, (void *)native),
                      "reading an array's description"));
    if (found.Width != wanted.Width || found.Height != wanted.Height ||
        found.Depth != wanted.Depth || found.Format != wanted.Format ||
        found.NumChannels != wanted.NumChannels) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the array does not have the format and the size that were given");
    }
    bool has_surface = found.Flags & CUDA_ARRAY3D_SURFACE_LDST;
    return wrap((struct backend_image){device, shape, (void *)native, is_owned, has_surface, 0},
                image);
}

static bool has_layers_of_rows(const struct image_operand *operand) {
    return operand->image != NULL && operand->image->shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY;
}

static bool has_whole_slices(const struct image_operand *operand) {
    return operand->image != NULL || operand->memory.slice_pitch % operand->memory.row_pitch == 0;
}

// One end of a driver's copy.
struct end {
    int type;
    void *array;
    void *pointer;
    size_t at[3];
    size_t pitch;
    size_t height;
};

// For the part of the copy that starts at its row `y` and slice `z`.
static struct end end_of(const struct image_operand *operand, size_t pixel_size, size_t y,
                         size_t z) {
    if (operand->image == NULL) {
        const struct operand *memory = &operand->memory;
        return (struct end){
            .type = CU_MEMORYTYPE_UNIFIED,
            .pointer = (char *)memory->pointer + y * memory->row_pitch + z * memory->slice_pitch,
            .pitch = memory->row_pitch,
            .height = memory->slice_pitch / memory->row_pitch,
        };
    }
    const size_t *origin = operand->origin;
    bool swaps = has_layers_of_rows(operand);
    return (struct end){
        .type = CU_MEMORYTYPE_ARRAY,
        .array = operand->image->array,
        .at = {origin[0] * pixel_size, swaps ? 0 : origin[1] + y,
               swaps ? origin[1] + y : origin[2] + z},
    };
}

ur_result_t backend_image_copy(struct backend_site *site, const void *data) {
    const struct track *track = (const struct track *)site;
    const struct image_copy *copy = data;
    size_t rows =
        has_layers_of_rows(&copy->to) || has_layers_of_rows(&copy->from) ? 1 : copy->region[1];
    size_t slices =
        has_whole_slices(&copy->to) && has_whole_slices(&copy->from) ? copy->region[2] : 1;
    for (size_t z = 0; z < copy->region[2]; z += slices) {
        for (size_t y = 0; y < copy->region[1]; y += rows) {
            struct end from = end_of(&copy->from, copy->pixel_size, y, z);
            struct end to = end_of(&copy->to, copy->pixel_size, y, z);
            const CUDA_MEMCPY3D request = {
                .srcXInBytes = from.at[0],
                .srcY = from.at[1],
                .srcZ = from.at[2],
                .srcMemoryType = from.type,
                .srcDevice = from.pointer,
                .srcArray = from.array,
                .srcPitch = from.pitch,
                .srcHeight = from.height,
                .dstXInBytes = to.at[0],
                .dstY = to.at[1],
                .dstZ = to.at[2],
                .dstMemoryType = to.type,
                .dstDevice = to.pointer,
                .dstArray = to.array,
                .dstPitch = to.pitch,
                .dstHeight = to.height,
                .WidthInBytes = copy->region[0] * copy->pixel_size,
                .Height = rows,
                .Depth = slices,
            };
            TRY(driver_result(track->device, cuda.cuMemcpy3DAsync_v2(&request, track->stream),
                              "copying an image"));
        }
    }
    return UR_RESULT_SUCCESS;
}

// A surface converts nothing, and DPC++'s code takes a pixel as the four values that it asks for.
ur_result_t backend_image_argument(struct backend_image *image, uint64_t *value) {
    const struct image_shape *shape = image->shape;
    if (shape->format.channelOrder != UR_IMAGE_CHANNEL_ORDER_RGBA ||
        (shape->pixel_size != 4 * sizeof(uint32_t) &&
         shape->format.channelType != UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "on CUDA, kernels take RGBA images of 32-bit integers, floats or halves");
    }
    if (!image->has_surface) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "kernels need an array that was made with CUDA_ARRAY3D_SURFACE_LDST");
    }
    *value = image->surface;
    return UR_RESULT_SUCCESS;
}

// DPC++ samples in the kernel's own code, which reads the settings from one word.
ur_result_t backend_sampler_argument(struct backend_context *context,
                                     const struct sampler_state *state, uint64_t *value,
                                     size_t *size) {
    (void)context;
    *value = (uint64_t)state->is_normalized | (uint64_t)state->filter << 1 |
             (uint64_t)state->addressing << 2;
    *size = sizeof(uint32_t);
    return UR_RESULT_SUCCESS;
}
