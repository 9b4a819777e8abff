// Views of bindless images: surface objects, and texture objects for those with a sampler. DPC++'s
// kernels take the driver's value for either as it is.
#include "adapters/stream/binding.h"
#include "adapters/stream/image.h"
#include "adapters/stream/status.h"

ur_result_t backend_bindless_limits(struct backend_device *device, struct bindless_limits *limits) {
    return device->has_images ? binding_bindless_limits(device, limits) : UR_RESULT_SUCCESS;
}

// A texture takes any aligned pitch.
ur_result_t backend_bindless_pitch(struct backend_context *context, struct backend_device *device,
                                   size_t row_bytes, size_t height, size_t pixel_size,
                                   size_t *pitch) { // NOLINT(readability-non-const-parameter)
    (void)context, (void)device, (void)row_bytes, (void)height, (void)pixel_size, (void)pitch;
    return UR_RESULT_SUCCESS;
}

// An array holds channels in any order, but a kernel gets them as they lie.
ur_result_t backend_bindless_check(struct backend_device *device, const struct image_shape *shape,
                                   enum bindless_use use) {
    (void)device;
    struct driver_array_shape description;
    TRY(image_describe(shape, &description));
    ur_image_channel_order_t order = shape->format.channelOrder;
    if (use == BINDLESS_AS_MEMORY || order == UR_IMAGE_CHANNEL_ORDER_R ||
        order == UR_IMAGE_CHANNEL_ORDER_RG || order == UR_IMAGE_CHANNEL_ORDER_RGBA ||
        (order == UR_IMAGE_CHANNEL_ORDER_SRGBA && use == BINDLESS_SAMPLED &&
         binding.samples_srgb)) {
        return UR_RESULT_SUCCESS;
    }
    return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                "on %s, kernels take the channel orders R, RG and RGBA%s", binding.driver_name,
                binding.samples_srgb ? ", and sample SRGBA too" : "");
}

static bool is_normalized(ur_image_channel_type_t type) {
    return type == UR_IMAGE_CHANNEL_TYPE_UNORM_INT8 || type == UR_IMAGE_CHANNEL_TYPE_UNORM_INT16 ||
           type == UR_IMAGE_CHANNEL_TYPE_SNORM_INT8 || type == UR_IMAGE_CHANNEL_TYPE_SNORM_INT16;
}

static int filter_of(ur_sampler_filter_mode_t filter) {
    return filter == UR_SAMPLER_FILTER_MODE_LINEAR ? DRIVER_FILTER_LINEAR : DRIVER_FILTER_POINT;
}

static struct driver_texture describe_sampler(const struct view_sampler *sampler,
                                              ur_image_format_t format) {
    static const int address_modes[] = {
        [UR_SAMPLER_ADDRESSING_MODE_NONE] = DRIVER_ADDRESS_CLAMP,
        [UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE] = DRIVER_ADDRESS_CLAMP,
        [UR_SAMPLER_ADDRESSING_MODE_CLAMP] = DRIVER_ADDRESS_BORDER,
        [UR_SAMPLER_ADDRESSING_MODE_REPEAT] = DRIVER_ADDRESS_WRAP,
        [UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT] = DRIVER_ADDRESS_MIRROR,
    };
    const ur_sampler_addressing_mode_t *modes = sampler->addressing;
    return (struct driver_texture){
        .address_modes = {address_modes[modes[0]], address_modes[modes[1]],
                          address_modes[modes[2]]},
        .filter = filter_of(sampler->filter),
        .flags = (is_normalized(format.channelType) ? 0 : DRIVER_TEXTURE_READS_INTEGERS) |
                 (sampler->is_normalized ? DRIVER_TEXTURE_NORMALIZED_COORDINATES : 0) |
                 (format.channelOrder == UR_IMAGE_CHANNEL_ORDER_SRGBA ? DRIVER_TEXTURE_SRGB : 0) |
                 (sampler->is_seamless ? binding.seamless_texture_flag : 0),
        .max_anisotropy = (unsigned)sampler->max_anisotropy,
        .level_filter = filter_of(sampler->level_filter),
        .min_level = sampler->min_level,
        .max_level = sampler->max_level,
    };
}

static ur_result_t describe_pixels(const struct view_request *request,
                                   struct driver_resource *resource) {
    const struct backend_image *image = request->image;
    struct driver_array_shape wanted;
    struct driver_array_shape stored;
    TRY(image_describe(request->shape, &wanted));
    if (image == NULL) {
        bool has_rows = wanted.height > 0;
        *resource = (struct driver_resource){
            .type = has_rows ? DRIVER_RESOURCE_PITCHED : DRIVER_RESOURCE_LINEAR,
            .pixels = request->memory.pointer,
            .format = wanted.format,
            .channels = wanted.channels,
            .width = has_rows ? wanted.width : request->memory.row_pitch,
            .height = wanted.height,
            .pitch = has_rows ? request->memory.row_pitch : 0,
        };
        return UR_RESULT_SUCCESS;
    }
    TRY(image_describe(image->shape, &stored));
    if (stored.format != wanted.format) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "%s samples memory of channel type %d, but not as channel type %d",
                    binding.driver_name, image->shape->format.channelType,
                    request->shape->format.channelType);
    }
    *resource = (struct driver_resource){
        .type = image->array ? DRIVER_RESOURCE_ARRAY : DRIVER_RESOURCE_MIPMAP,
        .pixels = image->array ? (void *)image->array : (void *)image->mipmap,
    };
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_view_create(struct backend_context *context, const struct view_request *request,
                                struct image_view *view) {
    (void)context;
    if (request->memory.type == UR_USM_TYPE_DEVICE && request->memory.device != NULL &&
        request->memory.device != view->device) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the image's USM lies on another device, %s",
                    request->memory.device->name);
    }
    TRY(device_enter(view->device));
    if (!view->is_sampled) {
        return driver_result(view->device,
                             binding_surface_create(&view->handle, request->image->array),
                             "creating a surface");
    }
    struct driver_resource resource;
    TRY(describe_pixels(request, &resource));
    struct driver_texture texture = describe_sampler(request->sampler, request->shape->format);
    return driver_result(view->device,
                         driver.texture_create(&view->handle, &resource, &texture, NULL),
                         "creating a texture");
}

void backend_view_destroy(struct backend_context *context, const struct image_view *view) {
    (void)context;
    device_activate(view->device);
    (view->is_sampled ? driver.texture_destroy : driver.surface_destroy)(view->handle);
}
