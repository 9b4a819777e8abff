#include "adapters/stream/image.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/function.h"
#include "adapters/stream/status.h"
#include "util/numbers.h"

#include <stdlib.h>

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

static size_t channel_size_of(int format) {
    bool has_8 = format == DRIVER_FORMAT_UNSIGNED_8 || format == DRIVER_FORMAT_SIGNED_8;
    bool has_16 = format == DRIVER_FORMAT_UNSIGNED_16 || format == DRIVER_FORMAT_SIGNED_16 ||
                  format == DRIVER_FORMAT_HALF;
    return has_8 ? sizeof(uint8_t) : has_16 ? sizeof(uint16_t) : sizeof(uint32_t);
}

// An array has one, two or four channels, and does not know their order.
ur_result_t image_describe(const struct image_shape *shape,
                           struct driver_array_shape *description) {
    int format = array_formats[shape->format.channelType];
    *description = (struct driver_array_shape){
        .width = shape->extent[0],
        .format = format,
        .channels = (unsigned)(shape->pixel_size / channel_size_of(format)),
        .flags = DRIVER_ARRAY_FOR_SURFACES,
    };
    if (format == 0 || !is_power_of_two(description->channels) ||
        (shape->format.channelOrder == UR_IMAGE_CHANNEL_ORDER_SRGBA &&
         shape->format.channelType != UR_IMAGE_CHANNEL_TYPE_UNORM_INT8)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "%s has no images of channel order %d and channel type %d", binding.driver_name,
                    shape->format.channelOrder, shape->format.channelType);
    }
    switch (shape->type) {
    case UR_MEM_TYPE_IMAGE1D:
        return UR_RESULT_SUCCESS;
    case UR_MEM_TYPE_IMAGE1D_ARRAY:
        description->depth = shape->extent[1];
        description->flags |= DRIVER_ARRAY_LAYERED;
        return UR_RESULT_SUCCESS;
    case UR_MEM_TYPE_IMAGE_GATHER_EXP:
        description->flags |= DRIVER_ARRAY_FOR_GATHERING;
        // fall through
    case UR_MEM_TYPE_IMAGE2D:
        description->height = shape->extent[1];
        return UR_RESULT_SUCCESS;
    default:
        description->height = shape->extent[1];
        description->depth = shape->extent[2];
        description->flags |= shape->type == UR_MEM_TYPE_IMAGE2D_ARRAY       ? DRIVER_ARRAY_LAYERED
                              : shape->type == UR_MEM_TYPE_IMAGE_CUBEMAP_EXP ? DRIVER_ARRAY_CUBE
                                                                             : 0;
        return UR_RESULT_SUCCESS;
    }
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

ur_result_t image_adopt_mipmap(struct backend_device *device, const struct image_shape *shape,
                               struct driver_mipmap *mipmap, struct backend_image **image) {
    struct backend_image fields = {.device = device, .shape = shape, .mipmap = mipmap};
    int status = shape->levels > 1 ? DRIVER_SUCCESS : driver.mipmap_level(&fields.array, mipmap, 0);
    ur_result_t result = status == DRIVER_SUCCESS
                             ? wrap(fields, image)
                             : driver_result(device, status, "finding a mipmap's level");
    if (result != UR_RESULT_SUCCESS) {
        driver.mipmap_destroy(mipmap);
    }
    return result;
}

ur_result_t backend_image_create(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, struct backend_image **image) {
    (void)context;
    struct driver_array_shape description;
    struct driver_array *array = NULL;
    struct driver_mipmap *mipmap = NULL;
    TRY(image_describe(shape, &description));
    TRY(device_enter(device));
    int status = shape->levels > 1 ? driver.mipmap_create(&mipmap, &description, shape->levels)
                                   : driver.array_create(&array, &description);
    // Rows and layered arrays have tighter limits than those that UR can state.
    if (status == DRIVER_INVALID_VALUE) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_IMAGE_SIZE, status,
                           "%s has no image of this type with %zu by %zu by %zu pixels",
                           device->name, shape->extent[0], shape->extent[1], shape->extent[2]);
    }
    TRY(driver_result(device, status, "creating an image"));
    if (mipmap != NULL) {
        return image_adopt_mipmap(device, shape, mipmap, image);
    }
    struct backend_image fields = {device, shape, array, .owns_array = true,
                                   .has_surface = !shape->is_bindless};
    ur_result_t result = wrap(fields, image);
    if (result != UR_RESULT_SUCCESS) {
        driver.array_destroy(array);
    }
    return result;
}

ur_result_t backend_image_level(struct backend_image *mipmap, uint32_t level,
                                const struct image_shape *shape, struct backend_image **image) {
    struct backend_image fields = {.device = mipmap->device, .shape = shape};
    TRY(device_enter(fields.device));
    TRY(driver_result(fields.device, driver.mipmap_level(&fields.array, mipmap->mipmap, level),
                      "finding a mipmap's level"));
    return wrap(fields, image);
}

void backend_image_destroy(struct backend_image *image) {
    device_activate(image->device);
    if (image->has_surface) {
        driver.surface_destroy(image->surface);
    }
    if (image->owns_array) {
        driver.array_destroy(image->array);
    }
    if (image->mipmap != NULL) {
        driver.mipmap_destroy(image->mipmap);
    }
    free(image);
}

ur_native_handle_t backend_image_export(struct backend_image *image) {
    return image->array ? (ur_native_handle_t)image->array : (ur_native_handle_t)image->mipmap;
}

ur_result_t backend_image_import(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, ur_native_handle_t native,
                                 bool is_owned, struct backend_image **image) {
    (void)context;
    struct driver_array *array = (struct driver_array *)native;
    struct driver_array_shape wanted;
    struct driver_array_shape found;
    TRY(image_describe(shape, &wanted));
    TRY(device_enter(device));
    TRY(driver_result(device, driver.array_describe(&found, array),
                      "reading an array's description"));
    if (found.width != wanted.width || found.height != wanted.height ||
        found.depth != wanted.depth || found.format != wanted.format ||
        found.channels != wanted.channels) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the array does not have the format and the size that were given");
    }
    struct backend_image fields = {device, shape, array, .owns_array = is_owned,
                                   .has_surface = found.flags & DRIVER_ARRAY_FOR_SURFACES};
    return wrap(fields, image);
}

ur_result_t backend_image_argument(struct backend_image *image,
                                   const struct backend_function *function, uint64_t *value) {
    TRY(binding_check_kernel_image(image->shape));
    TRY(backend_bindless_check(image->device, image->shape, BINDLESS_UNSAMPLED));
    if (!image->has_surface) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "kernels need an array that was made with the flag for surfaces");
    }
    bool has_halves = image->shape->format.channelType == UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT;
    *value =
        image->surface | (function->is_translated && has_halves ? TRANSLATED_IMAGE_HAS_HALVES : 0);
    return UR_RESULT_SUCCESS;
}
