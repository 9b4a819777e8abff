// Images' formats and sizes, and the queries about them.
#include "adapters/core/storage/image.h"
#include "util/numbers.h"

ur_result_t image_check_format(const ur_image_format_t *format) {
    if (image_pixel_size(format) == 0) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "channel order %d with channel type %d is not a format", format->channelOrder,
                    format->channelType);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_extent(const ur_image_desc_t *description, size_t extent[3]) {
    extent[0] = description->width;
    extent[1] = description->height;
    extent[2] = 1;
    switch (description->type) {
    case UR_MEM_TYPE_IMAGE1D:
        extent[1] = 1;
        break;
    case UR_MEM_TYPE_IMAGE1D_ARRAY:
        extent[1] = description->arraySize;
        break;
    case UR_MEM_TYPE_IMAGE2D:
    case UR_MEM_TYPE_IMAGE_GATHER_EXP:
        break;
    case UR_MEM_TYPE_IMAGE2D_ARRAY:
        extent[2] = description->arraySize;
        break;
    case UR_MEM_TYPE_IMAGE3D:
        extent[2] = description->depth;
        break;
    case UR_MEM_TYPE_IMAGE_CUBEMAP_EXP:
        extent[2] = CUBE_FACES;
        if (extent[0] != extent[1] ||
            (description->arraySize > 1 && description->arraySize != CUBE_FACES)) {
            return fail(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                        "a cube map has six square faces, not %zu of %zu by %zu",
                        description->arraySize, extent[0], extent[1]);
        }
        break;
    default:
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "%d is not a type of image",
                    description->type);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t image_shape_init(struct image_shape *shape, const ur_image_format_t *format,
                             const ur_image_desc_t *description, const size_t max[3]) {
    TRY(image_check_format(format));
    *shape = (struct image_shape){
        .type = description->type,
        .format = *format,
        .pixel_size = image_pixel_size(format),
        .levels = 1,
    };
    TRY(read_extent(description, shape->extent));
    for (int axis = 0; axis < 3; axis++) {
        size_t limit = size_max(max[axis], 1);
        if (shape->extent[axis] == 0 || shape->extent[axis] > limit) {
            return fail(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                        "the image's size in dimension %d is %zu; the device takes 1 to %zu", axis,
                        shape->extent[axis], limit);
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t image_shape_read(ur_device_handle_t device, const ur_image_format_t *format,
                             const ur_image_desc_t *description, struct image_shape *shape,
                             struct image_limits *limits) {
    ur_mem_type_t type = description->type;
    *limits = (struct image_limits){0};
    TRY(backend_image_limits(device->facts.device, limits));
    if (!limits->has_images) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no images", device->facts.name);
    }
    if (type == UR_MEM_TYPE_IMAGE_CUBEMAP_EXP || type == UR_MEM_TYPE_IMAGE_GATHER_EXP) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "only bindless images are of type %d", type);
    }
    const size_t flat[] = {
        limits->max_2d[0],
        type == UR_MEM_TYPE_IMAGE1D_ARRAY ? limits->max_layers : limits->max_2d[1],
        limits->max_layers,
    };
    return image_shape_init(shape, format, description,
                            type == UR_MEM_TYPE_IMAGE3D ? limits->max_3d : flat);
}

ur_result_t image_check_window(ur_rect_offset_t origin, ur_rect_region_t region,
                               const size_t extent[3]) {
    const size_t starts[] = {origin.x, origin.y, origin.z};
    const size_t sizes[] = {region.width, region.height, region.depth};
    for (int i = 0; i < 3; i++) {
        if (sizes[i] == 0 || !range_fits(starts[i], sizes[i], extent[i])) {
            return fail(UR_RESULT_ERROR_INVALID_SIZE,
                        "in dimension %d, %zu pixels from %zu are not a part of the image's %zu", i,
                        sizes[i], starts[i], extent[i]);
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t image_check(ur_mem_handle_t image) {
    return image->image ? UR_RESULT_SUCCESS
                        : fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is a buffer, not an image",
                               (void *)image);
}

ur_result_t core_mem_image_get_info(ur_mem_handle_t image, ur_image_info_t query,
                                    const struct reply *reply) {
    TRY(image_check(image));
    return image_shape_query(&image->image->shape, query, reply);
}

// As in OpenCL, a dimension that the image lacks is 0.
ur_result_t image_shape_query(const struct image_shape *shape, ur_image_info_t query,
                              const struct reply *reply) {
    bool is_row_array = shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY;
    bool has_height = !is_row_array && shape->type != UR_MEM_TYPE_IMAGE1D;
    bool has_layers = is_row_array || shape->type == UR_MEM_TYPE_IMAGE2D_ARRAY ||
                      shape->type == UR_MEM_TYPE_IMAGE_CUBEMAP_EXP;
    bool has_slices = has_layers || shape->type == UR_MEM_TYPE_IMAGE3D;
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
        return reply_number(reply, has_layers ? shape->extent[is_row_array ? 1 : 2] : 0);
    case UR_IMAGE_INFO_NUM_MIP_LEVELS:
        return reply_number(reply, shape->levels > 1 ? shape->levels : 0);
    case UR_IMAGE_INFO_NUM_SAMPLES:
        return reply_number(reply, 0);
    default:
        return reply_unsupported(query);
    }
}

bool query_answer_pick(const struct query_answer *answers, size_t count, ur_device_info_t query,
                       size_t *value) {
    for (size_t i = 0; i < count; i++) {
        if (answers[i].query == query) {
            *value = answers[i].value;
            return true;
        }
    }
    return false;
}

// False when the query is not about images.
static bool pick_limit(const struct image_limits *limits, ur_device_info_t query, size_t *value) {
    const struct query_answer answers[] = {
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
    return query_answer_pick(answers, COUNT_OF(answers), query, value);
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
