// Stream-ordered allocation. The memory exists when the call returns, so the queue gets a command
// only when there is an event to wait for or to give.
#include "adapters/core/commands/target.h"
#include "adapters/core/memory/usm.h"

static const struct lane *ordering_lane(ur_queue_handle_t queue) {
    return queue->lane->in_order ? queue->lane : NULL;
}

static ur_result_t mark(struct target *target) {
    return target->order.wait_count > 0 || target->order.event ? target_submit(target, NULL, 0)
                                                               : UR_RESULT_SUCCESS;
}

static ur_result_t allocate(struct target *target, ur_usm_type_t type, ur_usm_pool_handle_t pool,
                            size_t size, void **pointer) {
    ur_context_handle_t context = target->context;
    if (!pool && type != UR_USM_TYPE_HOST) {
        pool = context->members[target->member].current_pool;
    }
    struct memory_request request = {
        .type = type,
        .member = target->member,
        .device = target->device,
        .size = size,
        .owner = MEMORY_OWNER_CLIENT,
        .pool = pool,
        .lane = ordering_lane(target->queue),
    };
    TRY(usm_allocate(context, &request, pointer));
    ur_result_t result = mark(target);
    if (result != UR_RESULT_SUCCESS) {
        (void)memory_free_in_order(context, *pointer, request.lane);
        *pointer = NULL;
    }
    return result;
}

ur_result_t core_enqueue_usm_device_alloc_exp(struct target *target, ur_usm_pool_handle_t pool,
                                              size_t size,
                                              const ur_exp_async_usm_alloc_properties_t *properties,
                                              void **pointer) {
    (void)properties;
    return allocate(target, UR_USM_TYPE_DEVICE, pool, size, pointer);
}

ur_result_t core_enqueue_usm_shared_alloc_exp(struct target *target, ur_usm_pool_handle_t pool,
                                              size_t size,
                                              const ur_exp_async_usm_alloc_properties_t *properties,
                                              void **pointer) {
    (void)properties;
    return allocate(target, UR_USM_TYPE_SHARED, pool, size, pointer);
}

ur_result_t core_enqueue_usm_host_alloc_exp(struct target *target, ur_usm_pool_handle_t pool,
                                            size_t size,
                                            const ur_exp_async_usm_alloc_properties_t *properties,
                                            void **pointer) {
    (void)properties;
    return allocate(target, UR_USM_TYPE_HOST, pool, size, pointer);
}

// The memory goes back to the pool that it came from, whichever is named.
ur_result_t core_enqueue_usm_free_exp(struct target *target, ur_usm_pool_handle_t pool,
                                      void *pointer) {
    (void)pool;
    TRY(memory_check_free(target->context, pointer));
    TRY(mark(target));
    return memory_free_in_order(target->context, pointer, ordering_lane(target->queue));
}
