// Commands that the client enqueues through the driver.
#include "adapters/core/commands/target.h"

// A marker that counts as writing the buffers and images. It is left out where it would do nothing.
static ur_result_t mark_memories(struct target *target, uint32_t count,
                                 const ur_mem_handle_t *memories) {
    for (uint32_t i = 0; i < count; i++) {
        ur_mem_handle_t memory = memories[i];
        struct backend_image *image;
        struct operand operand;
        TRY(memory->image
                ? target_use_image(target, memory, true, &image)
                : target_use_buffer(target, memory, (struct buffer_access){0, memory->size, true},
                                    &operand));
    }
    const struct order *order = &target->order;
    return order->wait_count > 0 || order->event || order->after_all || target->uses.count > 0
               ? target_submit(target, NULL, 0)
               : UR_RESULT_SUCCESS;
}

// The callback runs between a barrier and a marker, with no lock taken, so it may call the runtime.
ur_result_t
core_enqueue_native_command_exp(struct target *target,
                                ur_exp_enqueue_native_command_function_t enqueue, void *data,
                                uint32_t memory_count, const ur_mem_handle_t *memories,
                                const ur_exp_enqueue_native_command_properties_t *properties) {
    (void)properties;
    ur_queue_handle_t queue = target->queue;
    ur_native_handle_t native;
    TRY(core_queue_get_native_handle(queue, NULL, &native));
    ur_event_handle_t *event = target->order.event;
    ur_event_handle_t start_marker = NULL;
    struct target before = target_on_queue(queue, target->order);
    before.order.before_all = true;
    before.order.event =
        event && (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE) ? &start_marker : NULL;
    TRY(target_deinit(&before, mark_memories(&before, memory_count, memories)));

    ur_result_t result = backend_thread_call(queue->device->facts.device, enqueue, queue, data);
    if (result == UR_RESULT_SUCCESS) {
        target->order.wait_count = 0;
        target->order.after_all = true;
        result = mark_memories(target, memory_count, memories);
    }
    if (start_marker) {
        if (result == UR_RESULT_SUCCESS) {
            event_start_at(*event, start_marker);
        }
        core_event_release(start_marker);
    }
    return result;
}
