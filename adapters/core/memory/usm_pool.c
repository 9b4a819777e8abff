// Making, asking about, tuning and ending pools.
#include "adapters/core/memory/allocation.h"

#include <string.h>

static struct object_allocator pool_allocator = OBJECT_ALLOCATOR_OF(struct ur_usm_pool_handle_t_);

static ur_usm_pool_handle_t make(ur_context_handle_t context, ur_device_handle_t device) {
    ur_usm_pool_handle_t pool = object_create(&pool_allocator, HANDLE_USM_POOL);
    if (pool) {
        pool->context = context;
        pool->device = device;
        pool->largest_kept = SIZE_MAX;
        cache_init(&pool->cache);
        cache_init(&pool->in_flight);
    }
    return pool;
}

ur_usm_pool_handle_t usm_pool_create_default(ur_context_handle_t context,
                                             ur_device_handle_t device) {
    ur_usm_pool_handle_t pool = make(context, device);
    if (pool) {
        pool->is_default = true;
        list_append(&context->memory->pools, &pool->link);
    }
    return pool;
}

void usm_pool_destroy(ur_usm_pool_handle_t pool) {
    list_remove(&pool->link);
    cache_deinit(&pool->cache);
    cache_deinit(&pool->in_flight);
    object_destroy(&pool_allocator, &pool->object);
}

ur_result_t usm_pool_check(ur_usm_pool_handle_t pool, ur_context_handle_t context,
                           ur_device_handle_t device) {
    if (pool->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the pool %p belongs to another context",
                    (void *)pool);
    }
    if (pool->device && device && pool->device != device) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the pool %p serves the device %p, not %p",
                    (void *)pool, (void *)pool->device, (void *)device);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_limits(const ur_usm_pool_desc_t *description,
                               ur_usm_pool_limits_desc_t *limits) {
    for (const ur_base_desc_t *next = description->pNext; next; next = next->pNext) {
        if (next->stype == UR_STRUCTURE_TYPE_USM_POOL_BUFFER_DESC) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                        "a pool cannot be made over the caller's memory");
        }
        if (next->stype == UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC) {
            *limits = *(const ur_usm_pool_limits_desc_t *)next;
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t create(ur_context_handle_t context, ur_device_handle_t device,
                          const ur_usm_pool_desc_t *description, ur_usm_pool_handle_t *handle) {
    ur_usm_pool_limits_desc_t limits = {0};
    TRY(read_limits(description, &limits));
    ur_usm_pool_handle_t pool = make(context, device);
    if (!pool) {
        return fail_out_of_memory();
    }
    pool->zeroes_blocks = description->flags & UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK;
    if (device) {
        // This is how libsycl passes a pool's maximum_size and initial_threshold.
        pool->maximum_size = limits.maxPoolableSize;
        pool->threshold = limits.minDriverAllocSize;
    } else if (limits.stype == UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC) {
        pool->largest_kept = limits.maxPoolableSize;
    }
    object_hold(&context->object);
    quick_lock(&context->lock);
    list_append(&context->memory->pools, &pool->link);
    quick_unlock(&context->lock);
    *handle = pool;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_usm_pool_create(ur_context_handle_t context, ur_usm_pool_desc_t *description,
                                 ur_usm_pool_handle_t *pool) {
    return create(context, NULL, description, pool);
}

ur_result_t core_usm_pool_create_exp(ur_context_handle_t context, ur_device_handle_t device,
                                     ur_usm_pool_desc_t *description, ur_usm_pool_handle_t *pool) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    return create(context, context->members[member].device, description, pool);
}

static void close_pool(ur_usm_pool_handle_t pool) {
    ur_context_handle_t context = pool->context;
    retire_collect(context, RETIRE_POLL);
    quick_lock(&context->lock);
    for (uint32_t i = 0; i < context->member_count; i++) {
        struct member *member = &context->members[i];
        if (member->current_pool == pool) {
            member->current_pool = member->default_pool;
        }
    }
    cache_trim_to_ceiling(pool, 0);
    pool->is_closed = true;
    if (pool->reserved.current == 0) {
        usm_pool_destroy(pool);
    }
    quick_unlock(&context->lock);
    context_drop(context);
}

ur_result_t core_usm_pool_retain(ur_usm_pool_handle_t pool) {
    return pool->is_default ? UR_RESULT_SUCCESS : object_retain(&pool->object);
}

ur_result_t core_usm_pool_release(ur_usm_pool_handle_t pool) {
    if (!pool->is_default && object_release(&pool->object)) {
        close_pool(pool);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t find_member_served(ur_context_handle_t context, ur_device_handle_t device,
                                      ur_usm_pool_handle_t pool, uint32_t *member) {
    TRY(context_find_member(context, device, member));
    return usm_pool_check(pool, context, context->members[*member].device);
}

ur_result_t core_usm_pool_destroy_exp(ur_context_handle_t context, ur_device_handle_t device,
                                      ur_usm_pool_handle_t pool) {
    uint32_t member;
    TRY(find_member_served(context, device, pool, &member));
    if (pool->is_default) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "a default pool lasts as long as its context");
    }
    return core_usm_pool_release(pool);
}

ur_result_t core_usm_pool_get_default_device_pool_exp(ur_context_handle_t context,
                                                      ur_device_handle_t device,
                                                      ur_usm_pool_handle_t *pool) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    *pool = context->members[member].default_pool;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_usm_pool_get_device_pool_exp(ur_context_handle_t context,
                                              ur_device_handle_t device,
                                              ur_usm_pool_handle_t *pool) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    *pool = context->members[member].current_pool;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_usm_pool_set_device_pool_exp(ur_context_handle_t context,
                                              ur_device_handle_t device,
                                              ur_usm_pool_handle_t pool) {
    uint32_t member;
    TRY(find_member_served(context, device, pool, &member));
    context->members[member].current_pool = pool;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_usm_pool_trim_to_exp(ur_context_handle_t context, ur_device_handle_t device,
                                      ur_usm_pool_handle_t pool, size_t bytes_to_keep) {
    uint32_t member;
    TRY(find_member_served(context, device, pool, &member));
    retire_collect(context, RETIRE_POLL);
    quick_lock(&context->lock);
    cache_trim_put_off(context);
    cache_trim_to_floor(pool, bytes_to_keep);
    if (pool->is_default) {
        cache_trim_to_floor(context->memory->host_pool, bytes_to_keep);
    }
    quick_unlock(&context->lock);
    return UR_RESULT_SUCCESS;
}

// Null for a query that is not a number of bytes.
static size_t *byte_count(ur_usm_pool_handle_t pool, ur_usm_pool_info_t query) {
    switch (query) {
    case UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP:
        return &pool->threshold;
    case UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP:
        return &pool->maximum_size;
    case UR_USM_POOL_INFO_RESERVED_CURRENT_EXP:
        return &pool->reserved.current;
    case UR_USM_POOL_INFO_RESERVED_HIGH_EXP:
        return &pool->reserved.high;
    case UR_USM_POOL_INFO_USED_CURRENT_EXP:
        return &pool->used.current;
    case UR_USM_POOL_INFO_USED_HIGH_EXP:
        return &pool->used.high;
    default:
        return NULL;
    }
}

ur_result_t core_usm_pool_get_info(ur_usm_pool_handle_t pool, ur_usm_pool_info_t query,
                                   const struct reply *reply) {
    if (query == UR_USM_POOL_INFO_REFERENCE_COUNT) {
        uint32_t references = object_references(&pool->object);
        return reply_bytes(reply, &references, sizeof references);
    }
    if (query == UR_USM_POOL_INFO_CONTEXT) {
        return reply_pointer(reply, pool->context);
    }
    const size_t *count = byte_count(pool, query);
    if (!count) {
        return reply_unsupported(query);
    }
    quick_lock(&pool->context->lock);
    size_t bytes = *count;
    quick_unlock(&pool->context->lock);
    return reply_bytes(reply, &bytes, sizeof bytes);
}

// This form takes no capacity: the caller has room for the query's type.
ur_result_t core_usm_pool_get_info_exp(ur_usm_pool_handle_t pool, ur_usm_pool_info_t query,
                                       void *value, size_t *size_out) {
    return core_usm_pool_get_info(
        pool, query, &(struct reply){.capacity = SIZE_MAX, .value = value, .size_out = size_out});
}

static ur_result_t set_byte_count(ur_usm_pool_handle_t pool, ur_usm_pool_info_t property,
                                  size_t bytes) {
    ASSERT_LOCKED(&pool->context->lock);
    switch (property) {
    case UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP:
        pool->threshold = bytes;
        cache_trim_to_bound(pool->context);
        return UR_RESULT_SUCCESS;
    case UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP:
        pool->maximum_size = bytes;
        cache_trim_to_ceiling(pool, bytes > 0 ? bytes : SIZE_MAX);
        return UR_RESULT_SUCCESS;
    case UR_USM_POOL_INFO_RESERVED_HIGH_EXP:
    case UR_USM_POOL_INFO_USED_HIGH_EXP: {
        if (bytes != 0) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE,
                        "a high-water mark can only be reset, with 0, not set to %zu", bytes);
        }
        struct usage *usage =
            property == UR_USM_POOL_INFO_USED_HIGH_EXP ? &pool->used : &pool->reserved;
        usage->high = usage->current;
        return UR_RESULT_SUCCESS;
    }
    default:
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "pool property %#x cannot be set",
                    property);
    }
}

ur_result_t core_usm_pool_set_info_exp(ur_usm_pool_handle_t pool, ur_usm_pool_info_t property,
                                       void *value, size_t size) {
    size_t bytes;
    if (size < sizeof bytes) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the value has %zu bytes, but is a size_t", size);
    }
    memcpy(&bytes, value, sizeof bytes);
    quick_lock(&pool->context->lock);
    ur_result_t result = set_byte_count(pool, property, bytes);
    quick_unlock(&pool->context->lock);
    return result;
}
