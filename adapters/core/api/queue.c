// The calls on a queue in which the memory cache takes part.
#include "adapters/core/schedule/queue.h"

#include "adapters/core/memory/cache_aging.h"
#include "adapters/core/memory/memory.h"

ur_result_t core_queue_create(ur_context_handle_t context, ur_device_handle_t device,
                              const ur_queue_properties_t *properties, ur_queue_handle_t *queue) {
    ur_queue_flags_t flags = properties ? properties->flags : 0;
    ur_result_t result = queue_create(context, device, flags, queue);
    return memory_make_room(result) ? queue_create(context, device, flags, queue) : result;
}

ur_result_t core_queue_finish(ur_queue_handle_t queue) {
    TRY(queue_check_not_captured(queue, "be waited for"));
    TRY(queue_finish(queue));
    cache_aging_after_wait(queue->context);
    return UR_RESULT_SUCCESS;
}
