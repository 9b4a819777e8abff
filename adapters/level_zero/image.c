// Images, and copies of their pixels.
#include "adapters/level_zero/image.h"

#include "adapters/level_zero/image_format.h"
#include "adapters/level_zero/queue.h"

#include <stdlib.h>

ur_result_t backend_image_limits(struct backend_device *device, struct image_limits *limits) {
    const ze_device_image_properties_t *images = &device->images;
    *limits = (struct image_limits){
        .has_images = images->maxImageDims2D > 0,
        .has_srgb = image_format_has_srgb(device),
        .max_2d = {images->maxImageDims2D, images->maxImageDims2D},
        .max_3d = {images->maxImageDims3D, images->maxImageDims3D, images->maxImageDims3D},
        .max_layers = images->maxImageArraySlices,
        .max_buffer_pixels = images->maxImageBufferSize,
        .read_arguments = images->maxReadImageArgs,
        .write_arguments = images->maxWriteImageArgs,
        .samplers = images->maxSamplers,
    };
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_image_import(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, ur_native_handle_t native,
                                 bool is_owned, struct backend_image **image) {
    (void)device;
    struct backend_image *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    *made = (struct backend_image){.context = context,
                                   .handle = (ze_image_handle_t)native,
                                   .is_row_array = shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY,
                                   .is_borrowed = !is_owned};
    *image = made;
    return UR_RESULT_SUCCESS;
}

static ze_image_desc_t describe_extent(const struct image_shape *shape) {
    ze_image_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .flags = shape->access == UR_MEM_FLAG_READ_ONLY ? 0 : ZE_IMAGE_FLAG_KERNEL_WRITE,
        .width = shape->extent[0],
        .height = (uint32_t)shape->extent[1],
        .depth = (uint32_t)shape->extent[2],
    };
    switch (shape->type) {
    case UR_MEM_TYPE_IMAGE1D:
        description.type = ZE_IMAGE_TYPE_1D;
        break;
    case UR_MEM_TYPE_IMAGE1D_ARRAY:
        description.type = ZE_IMAGE_TYPE_1DARRAY;
        description.arraylevels = description.height;
        description.height = 1;
        break;
    case UR_MEM_TYPE_IMAGE2D:
        description.type = ZE_IMAGE_TYPE_2D;
        break;
    case UR_MEM_TYPE_IMAGE2D_ARRAY:
        description.type = ZE_IMAGE_TYPE_2DARRAY;
        description.arraylevels = description.depth;
        description.depth = 1;
        break;
    default:
        description.type = ZE_IMAGE_TYPE_3D;
    }
    return description;
}

ur_result_t image_describe(const struct backend_device *device, const struct image_shape *shape,
                           const void *next, struct image_description *description) {
    *description = (struct image_description){.image = describe_extent(shape)};
    if (shape->format.channelOrder == UR_IMAGE_CHANNEL_ORDER_SRGBA) {
        description->srgb = (ze_srgb_ext_desc_t){ZE_STRUCTURE_TYPE_SRGB_EXT_DESC, next, true};
        next = &description->srgb;
    }
    if (shape->is_bindless) {
        description->bindless = (ze_image_bindless_exp_desc_t){
            ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC, next, ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS};
        next = &description->bindless;
    }
    description->image.pNext = next;
    return image_format_translate(device, &shape->format, &description->image.format);
}

ur_result_t image_create_in(struct backend_context *context, struct backend_device *device,
                            const struct image_shape *shape, const void *import,
                            struct backend_image **image) {
    // Core has checked the shape against one device of the context, which may be another.
    if (device->images.maxImageDims2D == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no images",
                    device->properties.name);
    }
    struct image_description description;
    TRY(image_describe(device, shape, import, &description));
    if (import != NULL) {
        TRY(image_format_check_unpadded(&description.image.format));
    }
    if (shape->access == UR_MEM_FLAG_WRITE_ONLY) {
        TRY(image_format_check_writable(&shape->format));
    }
    ze_image_handle_t handle = NULL;
    TRY(context_open(context));
    TRY(ZE(ImageCreate, context->handle, device->handle, &description.image, &handle));
    // No launch names a bindless image, so the driver would not bring it in for one.
    ur_result_t result = shape->is_bindless
                             ? ZE(ContextMakeImageResident, context->handle, device->handle, handle)
                             : UR_RESULT_SUCCESS;
    if (result == UR_RESULT_SUCCESS) {
        result =
            backend_image_import(context, device, shape, (ur_native_handle_t)handle, true, image);
    }
    if (result != UR_RESULT_SUCCESS) {
        ze.ImageDestroy(handle);
    }
    return result;
}

ur_result_t backend_image_create(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, struct backend_image **image) {
    return image_create_in(context, device, shape, NULL, image);
}

void backend_image_destroy(struct backend_image *image) {
    atomic_fetch_add(&image->context->frees, 1);
    if (!image->is_borrowed) {
        ze.ImageDestroy(image->handle);
    }
    free(image);
}

ur_native_handle_t backend_image_export(struct backend_image *image) {
    return (ur_native_handle_t)image->handle;
}

ur_result_t backend_image_argument(struct backend_image *image,
                                   const struct backend_function *function, uint64_t *value) {
    (void)function;
    *value = backend_image_export(image);
    return UR_RESULT_SUCCESS;
}

static ze_image_region_t window_of(const struct image_copy *copy,
                                   const struct image_operand *side) {
    return (ze_image_region_t){(uint32_t)side->origin[0], (uint32_t)side->origin[1],
                               (uint32_t)side->origin[2], (uint32_t)copy->region[0],
                               (uint32_t)copy->region[1], (uint32_t)copy->region[2]};
}

static ur_result_t append_copy(ze_command_list_handle_t list, const struct image_copy *copy,
                               const struct ordering *ordering) {
    const struct backend_image *to = copy->to.image;
    const struct backend_image *from = copy->from.image;
    const ze_image_region_t to_window = window_of(copy, &copy->to);
    const ze_image_region_t from_window = window_of(copy, &copy->from);
    if (to != NULL && from != NULL) {
        return ZE(CommandListAppendImageCopyRegion, list, to->handle, from->handle, &to_window,
                  &from_window, ordering->signal, ordering->wait_count, ordering->waits);
    }
    const struct operand *memory = to != NULL ? &copy->from.memory : &copy->to.memory;
    // The layers of an array of rows are slices to the driver. With one slice, 0 serves.
    size_t row_pitch = memory->row_pitch;
    size_t slice_pitch = (to != NULL ? to : from)->is_row_array ? row_pitch
                         : copy->region[2] > 1                  ? memory->slice_pitch
                                                                : 0;
    if ((row_pitch | slice_pitch) > UINT32_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "pitches of %zu and %zu bytes exceed Level Zero's 32 bits", row_pitch,
                    slice_pitch);
    }
    return to != NULL ? ZE(CommandListAppendImageCopyFromMemoryExt, list, to->handle,
                           memory->pointer, &to_window, (uint32_t)row_pitch, (uint32_t)slice_pitch,
                           ordering->signal, ordering->wait_count, ordering->waits)
                      : ZE(CommandListAppendImageCopyToMemoryExt, list, memory->pointer,
                           from->handle, &from_window, (uint32_t)row_pitch, (uint32_t)slice_pitch,
                           ordering->signal, ordering->wait_count, ordering->waits);
}

ur_result_t queue_append_image_copy(struct backend_queue *queue, const struct image_copy *copy,
                                    bool needs_event) {
    struct append append;
    TRY(queue_begin_append(queue, needs_event, &append));
    return queue_end_append(queue, &append, append_copy(queue->list, copy, &append.ordering));
}
