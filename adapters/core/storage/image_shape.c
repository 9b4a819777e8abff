// Images' formats and sizes, and the queries about them.
#include "adapters/core/storage/image.h"
#include "util/numbers.h"

static const uint8_t channel_counts[] = {
    [UR_IMAGE_CHANNEL_ORDER_A] = 1,         [UR_IMAGE_CHANNEL_ORDER_R] = 1,
    [UR_IMAGE_CHANNEL_ORDER_RG] = 2,        [UR_IMAGE_CHANNEL_ORDER_RA] = 2,
    [UR_IMAGE_CHANNEL_ORDER_RGB] = 3,       [UR_IMAGE_CHANNEL_ORDER_RGBA] = 4,
    [UR_IMAGE_CHANNEL_ORDER_BGRA] = 4,      [UR_IMAGE_CHANNEL_ORDER_ARGB] = 4,
    [UR_IMAGE_CHANNEL_ORDER_ABGR] = 4,      [UR_IMAGE_CHANNEL_ORDER_INTENSITY] = 1,
    [UR_IMAGE_CHANNEL_ORDER_LUMINANCE] = 1, [UR_IMAGE_CHANNEL_ORDER_RX] = 2,
    [UR_IMAGE_CHANNEL_ORDER_RGX] = 3,       [UR_IMAGE_CHANNEL_ORDER_RGBX] = 4,
    [UR_IMAGE_CHANNEL_ORDER_SRGBA] = 4,
};

// 0 for a format that does not exist.
static size_t pixel_size_of(const ur_image_format_t *format) {
    if ((size_t)format->channelOrder >= COUNT_OF(channel_counts)) {
        return 0;
    }
    size_t channels = channel_counts[format->channelOrder];
    switch (format->channelType) {
    case UR_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8:
    case UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8:
        return channels;
    case UR_IMAGE_CHANNEL_TYPE_SNORM_INT16:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16:
    case UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16:
    case UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT:
        return channels * 2;
    case UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32:
    case UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32:
    case UR_IMAGE_CHANNEL_TYPE_FLOAT:
        return channels * 4;
    case UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555:
        return 2;
    case UR_IMAGE_CHANNEL_TYPE_INT_101010:
        return 4;
    default:
        return 0;
    }
}

static ur_result_t set_extent(struct image_shape *shape, int axis, size_t size, size_t limit) {
    if (size == 0 || size > limit) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                    "the image's size in dimension %d is %zu; the device takes 1 to %zu", axis,
                    size, limit);
    }
    shape->extent[axis] = size;
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_extent(const ur_image_desc_t *description,
                               const struct image_limits *limits, struct image_shape *shape) {
    const size_t *max = shape->type == UR_MEM_TYPE_IMAGE3D ? limits->max_3d : limits->max_2d;
    TRY(set_extent(shape, 0, description->width, max[0]));
    switch (shape->type) {
    case UR_MEM_TYPE_IMAGE1D:
        return UR_RESULT_SUCCESS;
    case UR_MEM_TYPE_IMAGE1D_ARRAY:
        return set_extent(shape, 1, description->arraySize, limits->max_layers);
    case UR_MEM_TYPE_IMAGE2D:
        return set_extent(shape, 1, description->height, max[1]);
    case UR_MEM_TYPE_IMAGE2D_ARRAY:
        TRY(set_extent(shape, 1, description->height, max[1]));
        return set_extent(shape, 2, description->arraySize, limits->max_layers);
    case UR_MEM_TYPE_IMAGE3D:
        TRY(set_extent(shape, 1, description->height, max[1]));
        return set_extent(shape, 2, description->depth, max[2]);
    default:
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "%d is not a type of image",
                    shape->type);
    }
}

ur_result_t image_shape_read(ur_device_handle_t device, const ur_image_format_t *format,
                             const ur_image_desc_t *description, struct image_shape *shape,
                             struct image_limits *limits) {
    *limits = (struct image_limits){0};
    TRY(backend_image_limits(device->facts.device, limits));
    if (!limits->has_images) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no images", device->facts.name);
    }
    *shape = (struct image_shape){
        .type = description->type,
        .format = *format,
        .pixel_size = pixel_size_of(format),
        .extent = {1, 1, 1},
    };
    if (shape->pixel_size == 0) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "channel order %d with channel type %d is not a format", format->channelOrder,
                    format->channelType);
    }
    return read_extent(description, limits, shape);
}

ur_result_t image_check(ur_mem_handle_t image) {
    return image->image ? UR_RESULT_SUCCESS
                        : fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is a buffer, not an image",
                               (void *)image);
}

// As in OpenCL, a dimension that the image lacks is 0.
ur_result_t core_mem_image_get_info(ur_mem_handle_t image, ur_image_info_t query,
                                    const struct reply *reply) {
    TRY(image_check(image));
    const struct image_shape *shape = &image->image->shape;
    bool is_row_array = shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY;
    bool has_height = !is_row_array && shape->type != UR_MEM_TYPE_IMAGE1D;
    bool has_slices = shape->type != UR_MEM_TYPE_IMAGE1D && shape->type != UR_MEM_TYPE_IMAGE2D;
    size_t row_pitch = shape->extent[0] * shape->pixel_size;
    switch (query) {
    case UR_IMAGE_INFO_FORMAT:
        return reply_bytes(reply, &shape->format, sizeof shape->format);
    case UR_IMAGE_INFO_ELEMENT_SIZE:
        return reply_number(reply, shape->pixel_size);
    case UR_IMAGE_INFO_ROW_PITCH:
        return reply_number(reply, row_pitch);
    case UR_IMAGE_INFO_SLICE_PITCH:
        return reply_number(reply,
                            has_slices ? row_pitch * (has_height ? shape->extent[1] : 1) : 0);
    case UR_IMAGE_INFO_WIDTH:
        return reply_number(reply, shape->extent[0]);
    case UR_IMAGE_INFO_HEIGHT:
        return reply_number(reply, has_height ? shape->extent[1] : 0);
    case UR_IMAGE_INFO_DEPTH:
        return reply_number(reply, shape->type == UR_MEM_TYPE_IMAGE3D ? shape->extent[2] : 0);
    case UR_IMAGE_INFO_ARRAY_SIZE:
        return reply_number(reply, is_row_array || shape->type == UR_MEM_TYPE_IMAGE2D_ARRAY
                                       ? shape->extent[is_row_array ? 1 : 2]
                                       : 0);
    case UR_IMAGE_INFO_NUM_MIP_LEVELS:
    case UR_IMAGE_INFO_NUM_SAMPLES:
        return reply_number(reply, 0);
    default:
        return reply_unsupported(query);
    }
}

// False when the query is not about images.
static bool pick_limit(const struct image_limits *limits, ur_device_info_t query, size_t *value) {
    const struct {
        ur_device_info_t query;
        size_t value;
    } answers[] = {
        {UR_DEVICE_INFO_IMAGE_SUPPORT, limits->has_images},
        {UR_DEVICE_INFO_IMAGE_SRGB, limits->has_srgb},
        {UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH, limits->max_2d[0]},
        {UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT, limits->max_2d[1]},
        {UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH, limits->max_3d[0]},
        {UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT, limits->max_3d[1]},
        {UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH, limits->max_3d[2]},
        {UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE, limits->max_layers},
        {UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE, limits->max_buffer_pixels},
        {UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS, limits->read_arguments},
        {UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS, limits->write_arguments},
        {UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS, limits->read_write_arguments},
        {UR_DEVICE_INFO_MAX_SAMPLERS, limits->samplers},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (answers[i].query == query) {
            *value = answers[i].value;
            return true;
        }
    }
    return false;
}

ur_result_t image_device_query(ur_device_handle_t device, ur_device_info_t query,
                               const struct reply *reply) {
    struct image_limits limits = {0};
    size_t value;
    if (!pick_limit(&limits, query, &value)) {
        return device_ask(&device->facts, query, reply);
    }
    TRY(backend_image_limits(device->facts.device, &limits));
    pick_limit(&limits, query, &value);
    return reply_number(reply, value);
}
