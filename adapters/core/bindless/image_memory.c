#include "adapters/core/bindless/image_memory.h"

#include "adapters/core/bindless/shape.h"
#include "adapters/core/memory/memory.h"
#include "adapters/core/storage/image.h"
#include "ur_queries.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

struct image_allocation {
    atomic_uint holds;
    struct pixel_owner owner;
    uint32_t part_count;
    struct image_memory parts[]; // The whole, and then a mipmap's levels.
};

void image_memory_hold(struct image_memory *memory) {
    memory->allocation->holds++;
}

void image_memory_drop(struct image_memory *memory) {
    struct image_allocation *allocation = memory->allocation;
    if (--allocation->holds > 0) {
        return;
    }
    for (uint32_t i = allocation->part_count; i-- > 0;) {
        backend_image_destroy(allocation->parts[i].image);
    }
    if (allocation->part_count > 0 && allocation->owner.end) {
        allocation->owner.end(allocation->owner.data);
    }
    free(allocation);
}

static void end_retirement(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    image_memory_drop(CONTAINER_OF(retired, struct image_memory, handle.retired));
}

static ur_result_t make_parts(ur_context_handle_t context, struct image_allocation *allocation) {
    struct image_memory *whole = allocation->parts;
    const struct pixel_owner *owner = &allocation->owner;
    struct backend_device *device = context_backend_device(context, whole->member);
    TRY(MAKING_ROOM(owner->make ? owner->make(owner->data, &whole->shape, &whole->image)
                                : backend_image_create(context->backend, device, &whole->shape,
                                                       &whole->image)));
    allocation->part_count = 1;
    for (uint32_t level = 0; whole->shape.levels > 1 && level < whole->shape.levels; level++) {
        struct image_memory *part = whole + 1 + level;
        *part = *whole;
        part->shape.levels = 1;
        for (int axis = 0; axis < 3; axis++) {
            part->shape.extent[axis] = size_max(whole->shape.extent[axis] >> level, 1);
        }
        TRY(backend_image_level(whole->image, level, &part->shape, &part->image));
        allocation->part_count++;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t image_memory_create(ur_context_handle_t context, ur_device_handle_t device,
                                const ur_image_format_t *format, const ur_image_desc_t *description,
                                const struct pixel_owner *owner,
                                ur_exp_image_mem_native_handle_t *handle) {
    struct bindless_request request = {format, description, .use = BINDLESS_AS_MEMORY};
    struct image_memory whole = {0};
    struct bindless_limits limits;
    TRY(context_find_member(context, device, &whole.member));
    TRY(bindless_shape_read(device, &request, &whole.shape, &limits));
    TRY(bindless_handles_prepare(context));
    struct image_allocation *allocation =
        calloc(1, sizeof *allocation + (1 + whole.shape.levels) * sizeof whole);
    if (!allocation) {
        return fail_out_of_memory();
    }
    allocation->holds = 1;
    allocation->owner = owner ? *owner : (struct pixel_owner){0};
    whole.allocation = allocation;
    allocation->parts[0] = whole;
    context->members[whole.member].in_use = true;
    ur_result_t result = make_parts(context, allocation);
    if (result != UR_RESULT_SUCCESS) {
        image_memory_drop(allocation->parts);
        return result;
    }
    allocation->parts[0].handle.retired.end = end_retirement;
    for (uint32_t i = 0; i < allocation->part_count; i++) {
        struct image_memory *part = &allocation->parts[i];
        bindless_handle_add(context, BINDLESS_MEMORY_TABLE, &part->handle,
                            backend_image_export(part->image));
    }
    *handle = backend_image_export(allocation->parts[0].image);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_bindless_images_image_allocate_exp(ur_context_handle_t context,
                                                    ur_device_handle_t device,
                                                    const ur_image_format_t *format,
                                                    const ur_image_desc_t *description,
                                                    ur_exp_image_mem_native_handle_t *handle) {
    return image_memory_create(context, device, format, description, NULL, handle);
}

struct image_memory *image_memory_find(ur_context_handle_t context, uintptr_t handle) {
    struct bindless_handle *found = bindless_handle_find(context, BINDLESS_MEMORY_TABLE, handle);
    return found ? CONTAINER_OF(found, struct image_memory, handle) : NULL;
}

static ur_result_t refuse_unknown(uintptr_t handle) {
    return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                "%#" PRIxPTR " is no image memory of this context's, or has been freed", handle);
}

ur_result_t image_memory_check_member(ur_context_handle_t context,
                                      const struct image_memory *memory, uint32_t member) {
    return memory->member == member
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_INVALID_DEVICE, "the image lies on another device, %s",
                      context->members[memory->member].device->facts.name);
}

static ur_result_t find_on_device(ur_context_handle_t context, ur_device_handle_t device,
                                  uintptr_t handle, struct image_memory **memory) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    *memory = image_memory_find(context, handle);
    return *memory ? image_memory_check_member(context, *memory, member) : refuse_unknown(handle);
}

ur_result_t core_bindless_images_image_free_exp(ur_context_handle_t context,
                                                ur_device_handle_t device,
                                                ur_exp_image_mem_native_handle_t handle) {
    struct image_memory *memory;
    TRY(find_on_device(context, device, handle, &memory));
    struct image_allocation *allocation = memory->allocation;
    if (memory != allocation->parts) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "a level is freed with its mipmap");
    }
    for (uint32_t i = 0; i < allocation->part_count; i++) {
        bindless_handle_take(context, BINDLESS_MEMORY_TABLE,
                             backend_image_export(allocation->parts[i].image));
    }
    retire(context, &memory->handle.retired);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_bindless_images_mipmap_free_exp(ur_context_handle_t context,
                                                 ur_device_handle_t device,
                                                 ur_exp_image_mem_native_handle_t handle) {
    return core_bindless_images_image_free_exp(context, device, handle);
}

ur_result_t core_bindless_images_mipmap_get_level_exp(ur_context_handle_t context,
                                                      ur_device_handle_t device,
                                                      ur_exp_image_mem_native_handle_t handle,
                                                      uint32_t level,
                                                      ur_exp_image_mem_native_handle_t *found) {
    struct image_memory *memory;
    TRY(find_on_device(context, device, handle, &memory));
    if (level >= memory->shape.levels) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "there is no level %u in an image that has %u",
                    level, memory->shape.levels);
    }
    *found = backend_image_export(memory[memory->shape.levels > 1 ? 1 + level : 0].image);
    return UR_RESULT_SUCCESS;
}

// This query alone does not say how much room its answer has.
ur_result_t core_bindless_images_image_get_info_exp(ur_context_handle_t context,
                                                    ur_exp_image_mem_native_handle_t handle,
                                                    ur_image_info_t query, void *value,
                                                    size_t *size) {
    const struct image_memory *memory = image_memory_find(context, handle);
    struct reply reply = {
        .capacity = SIZE_MAX, .value = value, .number_size = image_info_number_size(query)};
    reply.size_out = size;
    return memory ? image_shape_query(&memory->shape, query, &reply) : refuse_unknown(handle);
}
