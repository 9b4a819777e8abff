// Stream-ordered allocation. The memory exists when the call returns, so the queue gets a command
// only when there is an event to wait for or to give.
#include "adapters/core/memory/usm.h"
#include "adapters/core/memory/usm_pool.h"
#include "adapters/core/schedule/queue.h"

static const struct lane *ordering_lane(ur_queue_handle_t queue) {
    return queue->lane->in_order ? queue->lane : NULL;
}

static ur_result_t mark(ur_queue_handle_t queue, const struct order *order) {
    return order->wait_count > 0 || order->event ? queue_submit(queue, order, NULL, 0)
                                                 : UR_RESULT_SUCCESS;
}

static ur_result_t allocate(ur_queue_handle_t queue, const struct order *order, ur_usm_type_t type,
                            ur_usm_pool_handle_t pool, size_t size, void **pointer) {
    ur_context_handle_t context = queue->context;
    if (!pool && type != UR_USM_TYPE_HOST) {
        pool = context->members[queue->member].current_pool;
    }
    struct memory_request request = {
        .type = type,
        .member = queue->member,
        .device = queue->device,
        .size = size,
        .owner = MEMORY_OWNER_CLIENT,
        .pool = pool,
        .lane = ordering_lane(queue),
    };
    TRY(usm_allocate(context, &request, pointer));
    ur_result_t result = mark(queue, order);
    if (result != UR_RESULT_SUCCESS) {
        (void)memory_free_in_order(context, *pointer, request.lane);
        *pointer = NULL;
    }
    return result;
}

ur_result_t core_enqueue_usm_device_alloc_exp(ur_queue_handle_t queue, ur_usm_pool_handle_t pool,
                                              size_t size,
                                              const ur_exp_async_usm_alloc_properties_t *properties,
                                              uint32_t wait_count, const ur_event_handle_t *waits,
                                              void **pointer, ur_event_handle_t *event) {
    (void)properties;
    struct order order = ORDER(UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP);
    return allocate(queue, &order, UR_USM_TYPE_DEVICE, pool, size, pointer);
}

ur_result_t core_enqueue_usm_shared_alloc_exp(ur_queue_handle_t queue, ur_usm_pool_handle_t pool,
                                              size_t size,
                                              const ur_exp_async_usm_alloc_properties_t *properties,
                                              uint32_t wait_count, const ur_event_handle_t *waits,
                                              void **pointer, ur_event_handle_t *event) {
    (void)properties;
    struct order order = ORDER(UR_COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP);
    return allocate(queue, &order, UR_USM_TYPE_SHARED, pool, size, pointer);
}

ur_result_t core_enqueue_usm_host_alloc_exp(ur_queue_handle_t queue, ur_usm_pool_handle_t pool,
                                            size_t size,
                                            const ur_exp_async_usm_alloc_properties_t *properties,
                                            uint32_t wait_count, const ur_event_handle_t *waits,
                                            void **pointer, ur_event_handle_t *event) {
    (void)properties;
    struct order order = ORDER(UR_COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP);
    return allocate(queue, &order, UR_USM_TYPE_HOST, pool, size, pointer);
}

// The memory goes back to the pool that it came from, whichever is named.
ur_result_t core_enqueue_usm_free_exp(ur_queue_handle_t queue, ur_usm_pool_handle_t pool,
                                      void *pointer, uint32_t wait_count,
                                      const ur_event_handle_t *waits, ur_event_handle_t *event) {
    (void)pool;
    struct order order = ORDER(UR_COMMAND_ENQUEUE_USM_FREE_EXP);
    TRY(memory_check_free(queue->context, pointer));
    TRY(mark(queue, &order));
    return memory_free_in_order(queue->context, pointer, ordering_lane(queue));
}
