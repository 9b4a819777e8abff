// Commands that the client enqueues through the driver.
#include "adapters/core/commands/target.h"
#include "adapters/core/interop/native.h"
#include "adapters/core/schedule/event.h"

// A marker that counts as writing the buffers and images. It is left out where it would do nothing.
static ur_result_t mark_memories(struct target *target, uint32_t count,
                                 const ur_mem_handle_t *memories, bool is_needed) {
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
    return order->wait_count > 0 || order->event || is_needed || target->uses.count > 0
               ? target_submit(target, NULL, 0)
               : UR_RESULT_SUCCESS;
}

struct native_command {
    ur_exp_enqueue_native_command_function_t enqueue;
    void *data;
    uint32_t memory_count;
    const ur_mem_handle_t *memories;
};

// The callback runs between two markers, with no lock taken, so it may call the runtime. A handle
// that is not lent may be of a queue that keeps no order, so the markers are then barriers.
static ur_result_t run_between_markers(struct target *target,
                                       const struct native_command *command) {
    ur_queue_handle_t queue = target->queue;
    ur_event_handle_t *event = target->order.event;
    ur_event_handle_t start_marker = NULL;
    struct target before = target_on_queue(queue, target->order);
    before.order.before_all = !backend_lends_queues;
    before.order.event =
        event && (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE) ? &start_marker : NULL;
    TRY(target_deinit(&before,
                      mark_memories(&before, command->memory_count, command->memories, false)));

    ur_result_t result =
        backend_thread_call(queue->device->facts.device, command->enqueue, queue, command->data);
    if (result == UR_RESULT_SUCCESS) {
        target->order.wait_count = 0;
        target->order.after_all = !backend_lends_queues;
        result = mark_memories(target, command->memory_count, command->memories, true);
    }
    if (start_marker) {
        if (result == UR_RESULT_SUCCESS) {
            event_start_at(*event, start_marker);
        }
        core_event_release(start_marker);
    }
    return result;
}

// The loan that this thread's innermost callback has, or null.
static _Thread_local const struct loan {
    ur_queue_handle_t queue;
    ur_native_handle_t native;
} * current_loan;

bool native_command_has_lent(ur_queue_handle_t queue, ur_native_handle_t *native) {
    bool is_lent = current_loan && current_loan->queue == queue;
    if (is_lent) {
        *native = current_loan->native;
    }
    return is_lent;
}

static ur_result_t lend(const struct order *order, struct loan *loan) {
    struct lane *lane = loan->queue->lane;
    ur_event_handle_t last = order->wait_count > 0 ? order->waits[order->wait_count - 1] : NULL;
    bool is_own = last && last->kind == EVENT_SUBMITTED && last->lane == lane;
    quick_lock(&lane->lock);
    ur_result_t result =
        backend_queue_lend(lane->backend, is_own ? last->backend : NULL, &loan->native);
    if (result == UR_RESULT_SUCCESS) {
        lane_expose(lane);
        lane->open_calls++;
    }
    quick_unlock(&lane->lock);
    return result;
}

ur_result_t
core_enqueue_native_command_exp(struct target *target,
                                ur_exp_enqueue_native_command_function_t enqueue, void *data,
                                uint32_t memory_count, const ur_mem_handle_t *memories,
                                const ur_exp_enqueue_native_command_properties_t *properties) {
    (void)properties;
    struct native_command command = {enqueue, data, memory_count, memories};
    struct loan loan = {.queue = target->queue};
    if (!backend_lends_queues) {
        TRY(core_queue_get_native_handle(loan.queue, NULL, &loan.native));
        return run_between_markers(target, &command);
    }
    TRY(lend(&target->order, &loan));
    const struct loan *outer = current_loan;
    current_loan = &loan;
    ur_result_t result = run_between_markers(target, &command);
    current_loan = outer;
    struct lane *lane = loan.queue->lane;
    quick_lock(&lane->lock);
    backend_queue_take_back(lane->backend);
    lane->open_calls--;
    quick_unlock(&lane->lock);
    return result;
}
