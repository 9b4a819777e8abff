// Allocating, freeing and asking about USM.
#include "adapters/core/memory/usm.h"

#include "adapters/backend/bindless.h"
#include "adapters/core/memory/copy.h"
#include "adapters/core/memory/usm_pool.h"
#include "util/numbers.h"

#include <inttypes.h>

// Rows then start where textures and coalesced loads want them, unless a driver has its own pitch.
enum {
    PITCH_ALIGNMENT = 512
};

ur_result_t usm_allocate(ur_context_handle_t context, const struct memory_request *request,
                         void **pointer) {
    ur_usm_type_t type = request->type;
    size_t size = request->size;
    ur_device_handle_t device = context->members[request->member].device;
    const struct device_facts *facts = &(request->device ? request->device : device)->facts;
    *pointer = NULL;
    static const char *const names[] = {[UR_USM_TYPE_HOST] = "host",
                                        [UR_USM_TYPE_DEVICE] = "device",
                                        [UR_USM_TYPE_SHARED] = "shared"};
    ur_device_usm_access_capability_flags_t access = type == UR_USM_TYPE_HOST ? facts->host_usm
                                                     : type == UR_USM_TYPE_DEVICE
                                                         ? facts->device_usm
                                                         : facts->shared_usm;
    if (access == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no %s USM", facts->name,
                    names[type]);
    }
    uint64_t limit = size_max(facts->max_allocation_size, facts->max_tried_sizes[type]);
    if (size == 0 || size > limit) {
        return fail(UR_RESULT_ERROR_INVALID_USM_SIZE,
                    "%zu bytes were asked for; %s USM on %s takes 1 to %" PRIu64, size, names[type],
                    facts->name, limit);
    }
    if (request->pool) {
        TRY(usm_pool_check(request->pool, context, type == UR_USM_TYPE_HOST ? NULL : device));
    }
    return memory_allocate(context, request, pointer);
}

// `device` is null for host memory.
static ur_result_t allocate(ur_context_handle_t context, ur_device_handle_t device,
                            ur_usm_type_t type, size_t alignment, ur_usm_pool_handle_t pool,
                            size_t size, void **pointer) {
    struct memory_request request = {.type = type,
                                     .device = device,
                                     .size = size,
                                     .alignment = alignment,
                                     .owner = MEMORY_OWNER_CLIENT,
                                     .pool = pool};
    *pointer = NULL;
    if (device) {
        TRY(context_find_member(context, device, &request.member));
    } else {
        request.member = context_cheapest_member(context);
    }
    return usm_allocate(context, &request, pointer);
}

static size_t alignment_of(const ur_usm_desc_t *description) {
    return description ? description->align : 0;
}

ur_result_t core_usm_host_alloc(ur_context_handle_t context, const ur_usm_desc_t *description,
                                ur_usm_pool_handle_t pool, size_t size, void **pointer) {
    return allocate(context, NULL, UR_USM_TYPE_HOST, alignment_of(description), pool, size,
                    pointer);
}

ur_result_t core_usm_device_alloc(ur_context_handle_t context, ur_device_handle_t device,
                                  const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                                  size_t size, void **pointer) {
    return allocate(context, device, UR_USM_TYPE_DEVICE, alignment_of(description), pool, size,
                    pointer);
}

ur_result_t core_usm_shared_alloc(ur_context_handle_t context, ur_device_handle_t device,
                                  const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                                  size_t size, void **pointer) {
    return allocate(context, device, UR_USM_TYPE_SHARED, alignment_of(description), pool, size,
                    pointer);
}

static size_t round_pitch(size_t bytes, size_t alignment) {
    return saturating_multiply_add(divide_up(bytes, alignment), alignment, 0);
}

ur_result_t core_usm_pitched_alloc_exp(ur_context_handle_t context, ur_device_handle_t device,
                                       const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                                       size_t width, size_t height, size_t element_size,
                                       void **pointer, size_t *pitch) {
    uint32_t member;
    size_t row = round_pitch(width, PITCH_ALIGNMENT);
    TRY(context_find_member(context, device, &member));
    TRY(backend_bindless_pitch(context->backend, device->facts.device, width, height, element_size,
                               &row));
    row = round_pitch(row, size_max(alignment_of(description), 1));
    size_t alignment = size_max(alignment_of(description), PITCH_ALIGNMENT);
    TRY(allocate(context, device, UR_USM_TYPE_DEVICE, alignment, pool,
                 saturating_multiply_add(row, height, 0), pointer));
    *pitch = row;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_usm_free(ur_context_handle_t context, void *pointer) {
    return memory_free(context, pointer, MEMORY_OWNER_CLIENT);
}

ur_result_t core_usm_get_mem_alloc_info(ur_context_handle_t context, const void *pointer,
                                        ur_usm_alloc_info_t query, const struct reply *reply) {
    struct memory_description found = memory_describe_any(context, pointer);
    if (query == UR_USM_ALLOC_INFO_TYPE) {
        return reply_number(reply, found.type);
    }
    if (found.type == UR_USM_TYPE_UNKNOWN) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is in no allocation of this context",
                    pointer);
    }
    switch (query) {
    case UR_USM_ALLOC_INFO_BASE_PTR:
        return reply_pointer(reply, found.start);
    case UR_USM_ALLOC_INFO_SIZE:
        return reply_number(reply, found.size);
    case UR_USM_ALLOC_INFO_DEVICE:
        return reply_pointer(reply, found.device);
    case UR_USM_ALLOC_INFO_POOL:
        return reply_pointer(reply, found.pool);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t core_usm_context_memcpy_exp(ur_context_handle_t context, void *to, const void *from,
                                        size_t size) {
    struct copy copy = {.width = size, .height = 1, .depth = 1};
    TRY(memory_resolve_destination(context, to, size, &copy.to));
    TRY(memory_resolve(context, from, size, "source", &copy.from));
    uint32_t member =
        context_member_with(context, copy.to.device ? copy.to.device : copy.from.device);
    return copy_now(
        context, member < context->member_count ? member : context_cheapest_member(context), &copy);
}
