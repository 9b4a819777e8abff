// Views of bindless images. Each is an image of the driver's with a place in the device's heap of
// surface states, and DPC++'s kernels take the offset of that place as it is.
#include "adapters/backend/bindless.h"

#include "adapters/level_zero/image.h"
#include "adapters/level_zero/image_format.h"
#include "adapters/level_zero/sampler.h"
#include "util/numbers.h"

#define MAX_PIXEL_BYTES 16

static void set_extent(struct bindless_limits *limits, enum bindless_kind kind, size_t width,
                       size_t height, size_t depth) {
    limits->max_extent[kind][0] = width;
    limits->max_extent[kind][1] = height;
    limits->max_extent[kind][2] = depth;
    limits->fetches[kind] = true;
}

static ur_result_t add_usm_limits(const struct backend_device *device,
                                  struct bindless_limits *limits) {
    ze_pitched_alloc_2dimage_linear_pitch_exp_info_t pitches = {
        .stype = ZE_STRUCTURE_TYPE_PITCHED_ALLOC_2DIMAGE_LINEAR_PITCH_EXP_INFO};
    ze_device_pitched_alloc_exp_properties_t sizes = {
        .stype = ZE_STRUCTURE_TYPE_PITCHED_ALLOC_DEVICE_EXP_PROPERTIES, .pNext = &pitches};
    ze_device_image_properties_t images = {.stype = ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES,
                                           .pNext = &sizes};
    TRY(ZE(DeviceGetImageProperties, device->handle, &images));
    // Most of Intel's drivers that leave this 0 also put an image at the start of the pointer's
    // block, and core deals many allocations out of one.
    if (pitches.pitchAlign == 0 || ze.MemGetPitchFor2dImage == NULL) {
        return UR_RESULT_SUCCESS;
    }
    set_extent(limits, BINDLESS_1D_USM, device->images.maxImageDims1D, 1, 1);
    set_extent(limits, BINDLESS_2D_USM, sizes.maxImageLinearWidth, sizes.maxImageLinearHeight, 1);
    limits->address_alignment = pitches.pitchAlign;
    limits->pitch_alignment = pitches.pitchAlign;
    limits->max_pitch = pitches.maxSupportedPitch;
    limits->has_unsampled_usm = true;
    limits->samples_1d_usm = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_bindless_limits(struct backend_device *device, struct bindless_limits *limits) {
    const ze_device_image_properties_t *images = &device->images;
    if (images->maxImageDims2D == 0 || ze.ImageViewCreateExt == NULL ||
        ze.ImageGetDeviceOffsetExp == NULL ||
        !driver_has_extension(device->driver, ZE_BINDLESS_IMAGE_EXP_NAME)) {
        return UR_RESULT_SUCCESS;
    }
    size_t row = images->maxImageDims1D;
    size_t flat = images->maxImageDims2D;
    size_t solid = images->maxImageDims3D;
    set_extent(limits, BINDLESS_1D, row, 1, 1);
    set_extent(limits, BINDLESS_2D, flat, flat, 1);
    set_extent(limits, BINDLESS_3D, solid, solid, solid);
    set_extent(limits, BINDLESS_1D_ARRAY, row, images->maxImageArraySlices, 1);
    set_extent(limits, BINDLESS_2D_ARRAY, flat, flat, images->maxImageArraySlices);
    return add_usm_limits(device, limits);
}

ur_result_t backend_bindless_check(struct backend_device *device, const struct image_shape *shape,
                                   enum bindless_use use) {
    ze_image_format_t format;
    TRY(image_format_translate(device, &shape->format, &format));
    if (shape->is_in_usm) {
        TRY(image_format_check_unpadded(&format));
    }
    return use == BINDLESS_UNSAMPLED ? image_format_check_writable(&shape->format)
                                     : UR_RESULT_SUCCESS;
}

static ur_result_t ask_pitch(struct backend_context *context, const struct backend_device *device,
                             size_t width, size_t height, size_t pixel_size, size_t *pitch) {
    TRY(context_open(context));
    return ZE(MemGetPitchFor2dImage, context->handle, device->handle, width, height,
              (unsigned)pixel_size, pitch);
}

ur_result_t backend_bindless_pitch(struct backend_context *context, struct backend_device *device,
                                   size_t row_bytes, size_t height, size_t pixel_size,
                                   size_t *pitch) {
    if (!is_power_of_two(pixel_size) || pixel_size > MAX_PIXEL_BYTES) {
        return UR_RESULT_SUCCESS;
    }
    struct bindless_limits limits = {0};
    TRY(backend_bindless_limits(device, &limits));
    const size_t *max = limits.max_extent[BINDLESS_2D_USM];
    size_t width = divide_up(row_bytes, pixel_size);
    bool can_be_image = width > 0 && width <= max[0] && height > 0 && height <= max[1];
    return can_be_image ? ask_pitch(context, device, width, height, pixel_size, pitch)
                        : UR_RESULT_SUCCESS;
}

ur_result_t backend_image_level(struct backend_image *mipmap, uint32_t level,
                                const struct image_shape *shape, struct backend_image **image) {
    (void)mipmap, (void)level, (void)shape, (void)image;
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "Level Zero has no view of a mipmap's level");
}

// Puts the USM, and a pitch other than the driver's own, at the head of the description's chain.
static ur_result_t create_in_usm(struct backend_context *context,
                                 const struct backend_device *device,
                                 const struct view_request *request, ze_image_desc_t description,
                                 ze_image_handle_t *handle) {
    const struct image_shape *shape = request->shape;
    const struct operand *memory = &request->memory;
    if (memory->device != NULL && memory->device->root != device->root) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the image's USM lies on another device, %s",
                    memory->device->properties.name);
    }
    size_t own_pitch = memory->row_pitch; // A single row's has no effect.
    if (shape->extent[1] > 1) {
        TRY(ask_pitch(context, device, shape->extent[0], shape->extent[1], shape->pixel_size,
                      &own_pitch));
    }
    bool is_custom = memory->row_pitch != own_pitch;
    const ze_custom_pitch_exp_desc_t custom = {.stype = ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC,
                                               .pNext = description.pNext,
                                               .rowPitch = memory->row_pitch};
    const ze_image_pitched_exp_desc_t pixels = {.stype = ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC,
                                                .pNext = is_custom ? &custom : description.pNext,
                                                .ptr = memory->pointer};
    description.pNext = &pixels;
    TRY(context_open(context));
    ze_result_t result = ze.ImageCreate(context->handle, device->handle, &description, handle);
    if (is_custom && result == ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                    "the pitch is %zu bytes; for this image the driver takes only %zu, which "
                    "urUSMPitchedAllocExp gives",
                    memory->row_pitch, own_pitch);
    }
    return library_check("zeImageCreate", result);
}

// The pixels may be resident already, but each view has a record of its sizes that kernels read.
static ur_result_t offer_to_kernels(const struct backend_context *context, ze_image_handle_t handle,
                                    struct image_view *view) {
    TRY(ZE(ContextMakeImageResident, context->handle, view->device->handle, handle));
    TRY(ZE(ImageGetDeviceOffsetExp, handle, &view->handle));
    view->state = handle;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_view_create(struct backend_context *context, const struct view_request *request,
                                struct image_view *view) {
    struct image_description description;
    ze_sampler_desc_t sampler;
    TRY(image_describe(view->device, request->shape, NULL, &description));
    if (request->sampler != NULL) {
        const struct view_sampler *wanted = request->sampler;
        sampler = sampler_describe(
            &(struct sampler_state){wanted->is_normalized, wanted->addressing[0], wanted->filter});
        sampler.pNext = description.bindless.pNext;
        description.bindless.pNext = &sampler;
        description.bindless.flags |= ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE;
    }
    ze_image_handle_t handle = NULL;
    TRY(request->image != NULL
            ? ZE(ImageViewCreateExt, context->handle, view->device->handle, &description.image,
                 request->image->handle, &handle)
            : create_in_usm(context, view->device, request, description.image, &handle));
    ur_result_t result = offer_to_kernels(context, handle, view);
    if (result != UR_RESULT_SUCCESS) {
        ze.ImageDestroy(handle);
    }
    return result;
}

void backend_view_destroy(struct backend_context *context, const struct image_view *view) {
    (void)context;
    ze.ImageDestroy(view->state);
}
