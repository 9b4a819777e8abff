// Images, as arrays that kernels reach through surfaces.
#include "adapters/stream/binding.h"
#include "adapters/stream/function.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"
#include "util/numbers.h"

#include <stdlib.h>

struct backend_image {
    struct backend_device *device;
    const struct image_shape *shape;
    struct driver_array *array;
    bool is_owned;
    bool has_surface;
    uint64_t surface;
};

ur_result_t backend_image_limits(struct backend_device *device, struct image_limits *limits) {
    if (!device->has_images) {
        return UR_RESULT_SUCCESS;
    }
    TRY(binding_image_limits(device, limits));
    limits->has_images = true;
    // Surfaces and samplers are parameters like any other.
    limits->read_arguments = limits->write_arguments = limits->read_write_arguments =
        limits->samplers = (uint32_t)(device->facts->max_parameter_bytes / sizeof(uint64_t));
    return UR_RESULT_SUCCESS;
}

// 0 where the drivers have none.
static const int array_formats[UR_IMAGE_CHANNEL_TYPE_FLOAT + 1] = {
    [UR_IMAGE_CHANNEL_TYPE_UNORM_INT8] = DRIVER_FORMAT_UNSIGNED_8,
    [UR_IMAGE_CHANNEL_TYPE_UNORM_INT16] = DRIVER_FORMAT_UNSIGNED_16,
    [UR_IMAGE_CHANNEL_TYPE_SNORM_INT8] = DRIVER_FORMAT_SIGNED_8,
    [UR_IMAGE_CHANNEL_TYPE_SNORM_INT16] = DRIVER_FORMAT_SIGNED_16,
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8] = DRIVER_FORMAT_UNSIGNED_8,
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16] = DRIVER_FORMAT_UNSIGNED_16,
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32] = DRIVER_FORMAT_UNSIGNED_32,
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8] = DRIVER_FORMAT_SIGNED_8,
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16] = DRIVER_FORMAT_SIGNED_16,
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32] = DRIVER_FORMAT_SIGNED_32,
    [UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT] = DRIVER_FORMAT_HALF,
    [UR_IMAGE_CHANNEL_TYPE_FLOAT] = DRIVER_FORMAT_FLOAT,
};

static const unsigned channel_counts[UR_IMAGE_CHANNEL_ORDER_SRGBA + 1] = {
    [UR_IMAGE_CHANNEL_ORDER_R] = 1,
    [UR_IMAGE_CHANNEL_ORDER_RG] = 2,
    [UR_IMAGE_CHANNEL_ORDER_RGBA] = 4,
};

static ur_result_t describe(const struct image_shape *shape,
                            struct driver_array_shape *description) {
    *description = (struct driver_array_shape){
        .width = shape->extent[0],
        .format = array_formats[shape->format.channelType],
        .channels = channel_counts[shape->format.channelOrder],
        .flags = DRIVER_ARRAY_FOR_SURFACES,
    };
    if (description->format == 0 || description->channels == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "%s has no images of channel order %d and channel type %d", binding.driver_name,
                    shape->format.channelOrder, shape->format.channelType);
    }
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY) {
        description->depth = shape->extent[1];
    } else if (shape->type != UR_MEM_TYPE_IMAGE1D) {
        description->height = shape->extent[1];
        description->depth = shape->type == UR_MEM_TYPE_IMAGE2D ? 0 : shape->extent[2];
    }
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY || shape->type == UR_MEM_TYPE_IMAGE2D_ARRAY) {
        description->flags |= DRIVER_ARRAY_LAYERED;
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
    int status =
        made->has_surface ? binding_surface_create(&made->surface, made->array) : DRIVER_SUCCESS;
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
    struct driver_array_shape description;
    struct driver_array *array = NULL;
    TRY(describe(shape, &description));
    TRY(device_enter(device));
    int status = driver.array_create(&array, &description);
    // Rows and layered arrays have tighter limits than those that UR can state.
    if (status == DRIVER_INVALID_VALUE) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_IMAGE_SIZE, status,
                           "%s has no image of this type with %zu by %zu by %zu pixels",
                           device->name, shape->extent[0], shape->extent[1], shape->extent[2]);
    }
    TRY(driver_result(device, status, "creating an image"));
    ur_result_t result = wrap((struct backend_image){device, shape, array, true, true, 0}, image);
    if (result != UR_RESULT_SUCCESS) {
        driver.array_destroy(array);
    }
    return result;
}

void backend_image_destroy(struct backend_image *image) {
    device_activate(image->device);
    if (image->has_surface) {
        driver.surface_destroy(image->surface);
    }
    if (image->is_owned) {
        driver.array_destroy(image->array);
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
    struct driver_array *array = (struct driver_array *)native;
    struct driver_array_shape wanted;
    struct driver_array_shape found;
    TRY(describe(shape, &wanted));
    TRY(device_enter(device));
    TRY(driver_result(device, driver.array_describe(&found, array),
                      "reading an array's description"));
    if (found.width != wanted.width || found.height != wanted.height ||
        found.depth != wanted.depth || found.format != wanted.format ||
        found.channels != wanted.channels) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the array does not have the format and the size that were given");
    }
    bool has_surface = found.flags & DRIVER_ARRAY_FOR_SURFACES;
    return wrap((struct backend_image){device, shape, array, is_owned, has_surface, 0}, image);
}

static bool has_layers_of_rows(const struct image_operand *operand) {
    return operand->image != NULL && operand->image->shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY;
}

// How many of the copy's rows one call can take, as far as this end is concerned.
static size_t rows_at_once(const struct image_copy *copy, const struct image_operand *operand) {
    bool has_gaps =
        operand->image == NULL && operand->memory.row_pitch != copy->region[0] * copy->pixel_size;
    return has_layers_of_rows(operand) || (has_gaps && binding.copies_packed_pixels)
               ? 1
               : copy->region[1];
}

static size_t slices_at_once(const struct image_copy *copy, const struct image_operand *operand) {
    const struct operand *memory = &operand->memory;
    bool takes_all =
        operand->image != NULL ||
        (binding.copies_packed_pixels
             ? memory->slice_pitch == copy->region[0] * copy->pixel_size * copy->region[1]
             : memory->slice_pitch % memory->row_pitch == 0);
    return takes_all ? copy->region[2] : 1;
}

// For the part of the copy that starts at its row `y` and slice `z`, and has the size of `part`.
static struct volume_end end_of(const struct image_operand *operand, const struct volume_copy *part,
                                size_t pixel_size, size_t y, size_t z) {
    if (operand->image == NULL) {
        const struct operand *memory = &operand->memory;
        return (struct volume_end){
            .pointer = (char *)memory->pointer + y * memory->row_pitch + z * memory->slice_pitch,
            .type = memory->type,
            .pitch = part->height * part->depth > 1 ? memory->row_pitch : part->width,
            .slice_rows = part->depth > 1 ? memory->slice_pitch / memory->row_pitch : part->height,
        };
    }
    const size_t *origin = operand->origin;
    bool swaps = has_layers_of_rows(operand) && !binding.counts_layers_as_rows;
    return (struct volume_end){
        .array = operand->image->array,
        .at = {origin[0] * pixel_size, swaps ? 0 : origin[1] + y,
               swaps ? origin[1] + y : origin[2] + z},
    };
}

// A driver that packs pixels finds them by counting words, or pixels where those are smaller.
static ur_result_t check_alignment(const struct image_copy *copy) {
    const struct image_operand *end = copy->to.image == NULL ? &copy->to : &copy->from;
    size_t unit = size_min(copy->pixel_size, sizeof(uint32_t));
    uintptr_t places = (uintptr_t)end->memory.pointer |
                       (copy->region[1] > 1 ? end->memory.row_pitch : 0) |
                       (copy->region[2] > 1 ? end->memory.slice_pitch : 0);
    if (binding.copies_packed_pixels && end->image == NULL && places % unit != 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                    "%s copies these pixels only where the address and the pitches are multiples "
                    "of %zu",
                    binding.driver_name, unit);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t transfer_image(struct backend_device *device, const struct image_copy *copy,
                           struct driver_stream *stream) {
    TRY(check_alignment(copy));
    struct volume_copy part = {
        .width = copy->region[0] * copy->pixel_size,
        .height = size_min(rows_at_once(copy, &copy->to), rows_at_once(copy, &copy->from)),
        .depth = size_min(slices_at_once(copy, &copy->to), slices_at_once(copy, &copy->from)),
    };
    for (size_t z = 0; z < copy->region[2]; z += part.depth) {
        for (size_t y = 0; y < copy->region[1]; y += part.height) {
            part.to = end_of(&copy->to, &part, copy->pixel_size, y, z);
            part.from = end_of(&copy->from, &part, copy->pixel_size, y, z);
            TRY(driver_result(device, binding_copy_3d(&part, stream), "copying an image"));
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_image_argument(struct backend_image *image,
                                   const struct backend_function *function, uint64_t *value) {
    TRY(binding_check_kernel_image(image->shape));
    if (!image->has_surface) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "kernels need an array that was made with the flag for surfaces");
    }
    bool has_halves = image->shape->format.channelType == UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT;
    *value =
        image->surface | (function->is_translated && has_halves ? TRANSLATED_IMAGE_HAS_HALVES : 0);
    return UR_RESULT_SUCCESS;
}
