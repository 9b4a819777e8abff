// The handles through which kernels reach bindless images, with a sampler or without.
#include "adapters/core/bindless/image_memory.h"
#include "adapters/core/bindless/shape.h"
#include "adapters/core/memory/memory.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct view {
    struct bindless_handle handle;
    struct image_view backend;
    struct image_memory *memory; // Held. Null for USM.
};

static void destroy(ur_context_handle_t context, struct retired_item *retired) {
    struct view *view = CONTAINER_OF(retired, struct view, handle.retired);
    backend_view_destroy(context->backend, &view->backend);
    if (view->memory) {
        image_memory_drop(view->memory);
    }
    free(view);
}

static void read_extensions(const ur_base_desc_t *next, struct view_sampler *sampler) {
    for (; next; next = next->pNext) {
        if (next->stype == UR_STRUCTURE_TYPE_EXP_SAMPLER_MIP_PROPERTIES) {
            const ur_exp_sampler_mip_properties_t *levels = (const void *)next;
            sampler->level_filter = levels->mipFilterMode;
            sampler->min_level = levels->minMipmapLevelClamp;
            sampler->max_level = levels->maxMipmapLevelClamp;
            sampler->max_anisotropy = levels->maxAnisotropy;
        } else if (next->stype == UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES) {
            const ur_exp_sampler_addr_modes_t *modes = (const void *)next;
            memcpy(sampler->addressing, modes->addrModes, sizeof sampler->addressing);
        } else if (next->stype == UR_STRUCTURE_TYPE_EXP_SAMPLER_CUBEMAP_PROPERTIES) {
            const ur_exp_sampler_cubemap_properties_t *cube = (const void *)next;
            sampler->is_seamless =
                cube->cubemapFilterMode == UR_EXP_SAMPLER_CUBEMAP_FILTER_MODE_SEAMLESS;
        }
    }
}

static int dimensions_of(ur_mem_type_t type) {
    bool is_row = type == UR_MEM_TYPE_IMAGE1D || type == UR_MEM_TYPE_IMAGE1D_ARRAY;
    return is_row ? 1 : type == UR_MEM_TYPE_IMAGE3D ? 3 : 2;
}

static ur_result_t read_sampler(const ur_sampler_desc_t *description,
                                const struct image_shape *shape,
                                const struct bindless_limits *limits,
                                struct view_sampler *sampler) {
    ur_sampler_addressing_mode_t mode = description->addressingMode;
    *sampler = (struct view_sampler){
        .is_normalized = description->normalizedCoords,
        .addressing = {mode, mode, mode},
        .filter = description->filterMode,
        .max_level = (float)(shape->levels - 1),
    };
    read_extensions(description->pNext, sampler);
    for (int axis = 0; axis < 3; axis++) {
        ur_sampler_addressing_mode_t *addressing = &sampler->addressing[axis];
        // A filter would blend a border into the pixels, also in a dimension that the image lacks.
        if (axis >= dimensions_of(shape->type)) {
            *addressing = UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE;
        } else if ((uint32_t)*addressing > UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT) {
            return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "%d is no addressing mode",
                        *addressing);
        } else if (*addressing != sampler->addressing[0] && !limits->has_addressing_by_dimension) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                        "the device has one addressing mode for all dimensions");
        }
    }
    if ((uint32_t)sampler->level_filter > UR_SAMPLER_FILTER_MODE_LINEAR) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "%d is no filter for levels",
                    sampler->level_filter);
    }
    if (shape->levels == 1) {
        sampler->min_level = sampler->max_level = 0;
    }
    sampler->is_seamless &= shape->type == UR_MEM_TYPE_IMAGE_CUBEMAP_EXP;
    if (sampler->is_seamless && !limits->has_seamless_cubes) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "the device does not filter across a cube's faces");
    }
    // It is an upper bound, so a lower one meets it too.
    if (!(sampler->max_anisotropy >= 0 && sampler->max_anisotropy <= limits->max_anisotropy)) {
        sampler->max_anisotropy = sampler->max_anisotropy > 0 ? limits->max_anisotropy : 0;
    }
    return UR_RESULT_SUCCESS;
}

// The memory's type stands, as a plain description serves an image for gathering too.
static ur_result_t match_memory(const struct image_memory *memory, struct image_shape *shape) {
    const struct image_shape *own = &memory->shape;
    if (memcmp(shape->extent, own->extent, sizeof own->extent) != 0 ||
        shape->pixel_size != own->pixel_size || shape->levels != own->levels) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the description is not the memory's: %zu by %zu by %zu pixels of %zu bytes, "
                    "in %u levels",
                    own->extent[0], own->extent[1], own->extent[2], own->pixel_size, own->levels);
    }
    shape->type = own->type;
    return UR_RESULT_SUCCESS;
}

static ur_result_t resolve_usm(ur_context_handle_t context, const void *pointer, size_t pitch,
                               const struct bindless_limits *limits, struct view_request *request) {
    const struct image_shape *shape = request->shape;
    size_t row = shape->extent[0] * shape->pixel_size;
    bool has_rows = shape->type == UR_MEM_TYPE_IMAGE2D;
    pitch = has_rows && pitch != 0 ? pitch : row;
    TRY(memory_resolve(context, pointer, (shape->extent[1] - 1) * pitch + row, "image",
                       &request->memory));
    request->memory.row_pitch = pitch;
    if ((uintptr_t)pointer % limits->address_alignment != 0 ||
        (has_rows && pitch % limits->pitch_alignment != 0)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                    "an image in USM starts at a multiple of %zu and has a pitch that is one of "
                    "%zu; these are %p and %zu",
                    limits->address_alignment, limits->pitch_alignment, pointer, pitch);
    }
    if (request->memory.type == UR_USM_TYPE_SHARED && !limits->has_shared_usm) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the device has no images in shared USM");
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_view(ur_context_handle_t context, uint32_t member,
                            struct image_memory *memory, const struct view_request *request,
                            ur_exp_image_native_handle_t *handle) {
    TRY(bindless_handles_prepare(context));
    struct view *view = malloc(sizeof *view);
    if (!view) {
        return fail_out_of_memory();
    }
    *view = (struct view){
        .handle.retired.end = destroy,
        .backend = {context_backend_device(context, member), request->sampler != NULL, 0, NULL},
        .memory = memory,
    };
    ur_result_t result =
        MAKING_ROOM(backend_view_create(context->backend, request, &view->backend));
    if (result != UR_RESULT_SUCCESS) {
        free(view);
        return result;
    }
    if (memory) {
        image_memory_hold(memory);
    }
    *handle = view->backend.handle;
    bindless_handle_add(context, bindless_view_table(member, view->backend.is_sampled),
                        &view->handle, *handle);
    return UR_RESULT_SUCCESS;
}

// `pixels` is a handle of image memory, or USM. `settings` is null for no sampler.
static ur_result_t create(ur_context_handle_t context, ur_device_handle_t device, uintptr_t pixels,
                          struct bindless_request wanted, const ur_sampler_desc_t *settings,
                          ur_exp_image_native_handle_t *handle) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    struct image_memory *memory = image_memory_find(context, pixels);
    wanted.is_in_usm =
        !memory && memory_describe_any(context, (void *)pixels).type != UR_USM_TYPE_UNKNOWN;
    struct image_shape shape;
    struct bindless_limits limits;
    TRY(bindless_shape_read(device, &wanted, &shape, &limits));
    struct view_request request = {.shape = &shape};
    if (memory) {
        TRY(image_memory_check_member(context, memory, member));
        TRY(match_memory(memory, &shape));
        request.image = memory->image;
    } else if (wanted.is_in_usm) {
        TRY(resolve_usm(context, (void *)pixels, wanted.description->rowPitch, &limits, &request));
    } else {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "%#" PRIxPTR " is neither live image memory of this context's nor USM", pixels);
    }
    struct view_sampler sampler;
    if (settings) {
        TRY(read_sampler(settings, &shape, &limits, &sampler));
        request.sampler = &sampler;
    }
    return add_view(context, member, memory, &request, handle);
}

ur_result_t core_bindless_images_unsampled_image_create_exp(ur_context_handle_t context,
                                                            ur_device_handle_t device,
                                                            ur_exp_image_mem_native_handle_t pixels,
                                                            const ur_image_format_t *format,
                                                            const ur_image_desc_t *description,
                                                            ur_exp_image_native_handle_t *handle) {
    struct bindless_request wanted = {format, description, .use = BINDLESS_UNSAMPLED};
    return create(context, device, pixels, wanted, NULL, handle);
}

ur_result_t core_bindless_images_sampled_image_create_exp(
    ur_context_handle_t context, ur_device_handle_t device, ur_exp_image_mem_native_handle_t pixels,
    const ur_image_format_t *format, const ur_image_desc_t *description,
    const ur_sampler_desc_t *settings, ur_exp_image_native_handle_t *handle) {
    struct bindless_request wanted = {format, description, .use = BINDLESS_SAMPLED};
    return create(context, device, pixels, wanted, settings, handle);
}

static ur_result_t release(ur_context_handle_t context, ur_device_handle_t device, bool is_sampled,
                           ur_exp_image_native_handle_t value) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    struct bindless_handle *handle =
        bindless_handle_take(context, bindless_view_table(member, is_sampled), value);
    if (!handle) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "%#" PRIxPTR " is no live %s image of this context and device", value,
                    is_sampled ? "sampled" : "unsampled");
    }
    retire(context, &handle->retired);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_bindless_images_unsampled_image_handle_destroy_exp(
    ur_context_handle_t context, ur_device_handle_t device, ur_exp_image_native_handle_t handle) {
    return release(context, device, false, handle);
}

ur_result_t core_bindless_images_sampled_image_handle_destroy_exp(
    ur_context_handle_t context, ur_device_handle_t device, ur_exp_image_native_handle_t handle) {
    return release(context, device, true, handle);
}
