#include "adapters/core/bindless/shape.h"

#include "adapters/core/storage/image.h"
#include "util/numbers.h"

#define MAX_IMAGE_LEVELS 32

static const struct {
    ur_mem_type_t type;
    bool has_levels;
    bool is_in_usm;
    const char *name;
} kinds[BINDLESS_KIND_COUNT] = {
    [BINDLESS_1D] = {UR_MEM_TYPE_IMAGE1D, false, false, "bindless images"},
    [BINDLESS_2D] = {UR_MEM_TYPE_IMAGE2D, false, false, "bindless images"},
    [BINDLESS_3D] = {UR_MEM_TYPE_IMAGE3D, false, false, "bindless images"},
    [BINDLESS_1D_ARRAY] = {UR_MEM_TYPE_IMAGE1D_ARRAY, false, false, "arrays of bindless images"},
    [BINDLESS_2D_ARRAY] = {UR_MEM_TYPE_IMAGE2D_ARRAY, false, false, "arrays of bindless images"},
    [BINDLESS_CUBE] = {UR_MEM_TYPE_IMAGE_CUBEMAP_EXP, false, false, "cube maps"},
    [BINDLESS_GATHER] = {UR_MEM_TYPE_IMAGE_GATHER_EXP, false, false, "images for gathering"},
    [BINDLESS_1D_MIPMAP] = {UR_MEM_TYPE_IMAGE1D, true, false, "mipmaps of one dimension"},
    [BINDLESS_2D_MIPMAP] = {UR_MEM_TYPE_IMAGE2D, true, false, "mipmaps"},
    [BINDLESS_3D_MIPMAP] = {UR_MEM_TYPE_IMAGE3D, true, false, "mipmaps of three dimensions"},
    [BINDLESS_1D_USM] = {UR_MEM_TYPE_IMAGE1D, false, true, "images of one dimension in USM"},
    [BINDLESS_2D_USM] = {UR_MEM_TYPE_IMAGE2D, false, true, "images in USM"},
};

static ur_result_t find_kind(const struct bindless_request *request, enum bindless_kind *found) {
    const ur_image_desc_t *description = request->description;
    for (enum bindless_kind kind = 0; kind < BINDLESS_KIND_COUNT; kind++) {
        if (kinds[kind].type == description->type && kinds[kind].is_in_usm == request->is_in_usm &&
            kinds[kind].has_levels == (description->numMipLevel > 1)) {
            *found = kind;
            return UR_RESULT_SUCCESS;
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "there is no image of type %d with %u levels in %s", description->type,
                description->numMipLevel, request->is_in_usm ? "USM" : "image memory");
}

static ur_result_t read_levels(const ur_image_desc_t *description, struct image_shape *shape) {
    size_t longest = size_max(shape->extent[0], size_max(shape->extent[1], shape->extent[2]));
    shape->levels = (uint32_t)size_max(description->numMipLevel, 1);
    if (shape->levels > MAX_IMAGE_LEVELS || longest >> (shape->levels - 1) == 0) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                    "an image whose longest side is %zu cannot be halved into %u levels", longest,
                    shape->levels);
    }
    return UR_RESULT_SUCCESS;
}

// A pitch of 0 is one that the client has yet to choose.
static ur_result_t check_pitch(size_t pitch, const struct image_shape *shape,
                               const struct bindless_limits *limits) {
    size_t row = shape->extent[0] * shape->pixel_size;
    if (size_max(pitch, row) > limits->max_pitch ||
        (pitch != 0 && (pitch < row || pitch % limits->pitch_alignment != 0))) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                    "the pitch is %zu bytes; it must be a multiple of %zu from %zu to %zu", pitch,
                    limits->pitch_alignment, row, limits->max_pitch);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_kind(ur_device_handle_t device, enum bindless_kind kind,
                              struct bindless_limits *limits) {
    *limits = (struct bindless_limits){0};
    TRY(backend_bindless_limits(device->facts.device, limits));
    if (limits->max_extent[kind][0] == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no %s", device->facts.name,
                    kinds[kind].name);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t bindless_shape_read(ur_device_handle_t device, const struct bindless_request *request,
                                struct image_shape *shape, struct bindless_limits *limits) {
    enum bindless_kind kind = 0;
    TRY(find_kind(request, &kind));
    TRY(check_kind(device, kind, limits));
    TRY(image_shape_init(shape, request->format, request->description, limits->max_extent[kind]));
    shape->is_bindless = true;
    shape->is_in_usm = request->is_in_usm;
    TRY(read_levels(request->description, shape));
    if (kind == BINDLESS_2D_USM) {
        TRY(check_pitch(request->description->rowPitch, shape, limits));
    }
    if (request->use == BINDLESS_UNSAMPLED && shape->levels > 1) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "a mipmap needs a sampler; each of its levels can do without");
    }
    if (request->use == BINDLESS_UNSAMPLED && request->is_in_usm && !limits->has_unsampled_usm) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "on %s an image in USM needs a sampler",
                    device->facts.name);
    }
    return backend_bindless_check(device->facts.device, shape, request->use);
}

// The reason for a "no" stays as the thread's last error.
static ur_result_t answer_support(ur_context_handle_t context, ur_device_handle_t device,
                                  struct bindless_request request, ur_exp_image_mem_type_t memory,
                                  ur_bool_t *is_supported) {
    uint32_t member;
    struct image_shape shape;
    struct bindless_limits limits;
    TRY(context_find_member(context, device, &member));
    request.is_in_usm = memory == UR_EXP_IMAGE_MEM_TYPE_USM_POINTER;
    ur_result_t result = bindless_shape_read(device, &request, &shape, &limits);
    *is_supported = result == UR_RESULT_SUCCESS;
    bool is_refusal = result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE ||
                      result == UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT ||
                      result == UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR ||
                      result == UR_RESULT_ERROR_INVALID_IMAGE_SIZE;
    return is_refusal ? UR_RESULT_SUCCESS : result;
}

ur_result_t core_bindless_images_get_image_memory_handle_type_support_exp(
    ur_context_handle_t context, ur_device_handle_t device, const ur_image_desc_t *description,
    const ur_image_format_t *format, ur_exp_image_mem_type_t memory, ur_bool_t *is_supported) {
    struct bindless_request request = {format, description, .use = BINDLESS_AS_MEMORY};
    return answer_support(context, device, request, memory, is_supported);
}

ur_result_t core_bindless_images_get_image_unsampled_handle_support_exp(
    ur_context_handle_t context, ur_device_handle_t device, const ur_image_desc_t *description,
    const ur_image_format_t *format, ur_exp_image_mem_type_t memory, ur_bool_t *is_supported) {
    struct bindless_request request = {format, description, .use = BINDLESS_UNSAMPLED};
    return answer_support(context, device, request, memory, is_supported);
}

ur_result_t core_bindless_images_get_image_sampled_handle_support_exp(
    ur_context_handle_t context, ur_device_handle_t device, const ur_image_desc_t *description,
    const ur_image_format_t *format, ur_exp_image_mem_type_t memory, ur_bool_t *is_supported) {
    struct bindless_request request = {format, description, .use = BINDLESS_SAMPLED};
    return answer_support(context, device, request, memory, is_supported);
}

// False when the query is not about bindless images.
static bool pick_limit(const struct bindless_limits *limits, ur_device_info_t query,
                       size_t *value) {
    const size_t(*max)[3] = limits->max_extent;
    const bool *fetches = limits->fetches;
    const struct query_answer answers[] = {
        {UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP, max[BINDLESS_2D][0] > 0},
        {UR_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP, limits->has_shared_usm},
        {UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP, max[BINDLESS_1D_USM][0] > 0},
        {UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP, max[BINDLESS_2D_USM][0] > 0},
        {UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP, limits->pitch_alignment},
        {UR_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH_EXP, max[BINDLESS_2D_USM][0]},
        {UR_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT_EXP, max[BINDLESS_2D_USM][1]},
        {UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP, limits->max_pitch},
        {UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP, max[BINDLESS_2D_MIPMAP][0] > 0},
        {UR_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP, max[BINDLESS_2D_MIPMAP][0] > 0},
        {UR_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT_EXP, limits->max_anisotropy > 0},
        {UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP, 0}, // A float, which the caller gives.
        {UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP, max[BINDLESS_CUBE][0] > 0},
        {UR_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP, limits->has_seamless_cubes},
        {UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP, fetches[BINDLESS_1D_USM]},
        {UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP, fetches[BINDLESS_1D]},
        {UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP, fetches[BINDLESS_2D_USM]},
        {UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP, fetches[BINDLESS_2D]},
        {UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP, fetches[BINDLESS_3D]},
        {UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP, max[BINDLESS_2D_ARRAY][0] > 0},
        {UR_DEVICE_INFO_BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP,
         limits->has_addressing_by_dimension},
        {UR_DEVICE_INFO_BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP, limits->samples_1d_usm},
        {UR_DEVICE_INFO_BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP, max[BINDLESS_2D_USM][0] > 0},
        {UR_DEVICE_INFO_BINDLESS_IMAGES_GATHER_SUPPORT_EXP, max[BINDLESS_GATHER][0] > 0},
    };
    return query_answer_pick(answers, COUNT_OF(answers), query, value);
}

ur_result_t bindless_device_query(ur_device_handle_t device, ur_device_info_t query,
                                  const struct reply *reply) {
    struct bindless_limits limits = {0};
    size_t value;
    if (!pick_limit(&limits, query, &value)) {
        return image_device_query(device, query, reply);
    }
    TRY(backend_bindless_limits(device->facts.device, &limits));
    pick_limit(&limits, query, &value);
    return query == UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP
               ? reply_bytes(reply, &limits.max_anisotropy, sizeof limits.max_anisotropy)
               : reply_number(reply, value);
}
