// Allocating, freeing and asking about USM.
#include "adapters/core/context.h"

#include <inttypes.h>

static ur_result_t allocate(ur_context_handle_t context, ur_usm_type_t type, uint32_t member,
                            const ur_usm_desc_t *description, size_t size, void **pointer) {
    const struct device_facts *facts = &context->members[member].device->facts;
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
    uint64_t limit = facts->max_allocation_size;
    if (size == 0 || size > limit) {
        return fail(UR_RESULT_ERROR_INVALID_USM_SIZE,
                    "%zu bytes were asked for; %s USM on %s takes 1 to %" PRIu64, size, names[type],
                    facts->name, limit);
    }
    struct memory_request request = {
        .type = type,
        .member = member,
        .size = size,
        .alignment = description ? description->align : 0,
        .owner = MEMORY_OWNER_CLIENT,
    };
    return memory_allocate(context, &request, pointer);
}

ur_result_t core_usm_host_alloc(ur_context_handle_t context, const ur_usm_desc_t *description,
                                ur_usm_pool_handle_t pool, size_t size, void **pointer) {
    (void)pool;
    *pointer = NULL;
    return allocate(context, UR_USM_TYPE_HOST, context_cheapest_member(context), description, size,
                    pointer);
}

static ur_result_t allocate_on(ur_context_handle_t context, ur_device_handle_t device,
                               ur_usm_type_t type, const ur_usm_desc_t *description, size_t size,
                               void **pointer) {
    uint32_t member;
    *pointer = NULL;
    TRY(context_find_member(context, device, &member));
    return allocate(context, type, member, description, size, pointer);
}

ur_result_t core_usm_device_alloc(ur_context_handle_t context, ur_device_handle_t device,
                                  const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                                  size_t size, void **pointer) {
    (void)pool;
    return allocate_on(context, device, UR_USM_TYPE_DEVICE, description, size, pointer);
}

ur_result_t core_usm_shared_alloc(ur_context_handle_t context, ur_device_handle_t device,
                                  const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                                  size_t size, void **pointer) {
    (void)pool;
    return allocate_on(context, device, UR_USM_TYPE_SHARED, description, size, pointer);
}

ur_result_t core_usm_free(ur_context_handle_t context, void *pointer) {
    return memory_free(context, pointer, MEMORY_OWNER_CLIENT);
}

ur_result_t core_usm_get_mem_alloc_info(ur_context_handle_t context, const void *pointer,
                                        ur_usm_alloc_info_t query, const struct reply *reply) {
    struct memory_description found = memory_describe(context, pointer);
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
    default:
        return reply_unsupported(query);
    }
}

ur_result_t core_usm_context_memcpy_exp(ur_context_handle_t context, void *to, const void *from,
                                        size_t size) {
    struct copy copy = {.width = size, .height = 1, .depth = 1};
    TRY(memory_resolve(context, to, size, "destination", &copy.to));
    TRY(memory_resolve(context, from, size, "source", &copy.from));
    uint32_t member = context_cheapest_member(context);
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].device->facts.device ==
            (copy.to.device ? copy.to.device : copy.from.device)) {
            member = i;
        }
    }
    return size > 0 ? context_copy_now(context, member, &copy) : UR_RESULT_SUCCESS;
}
