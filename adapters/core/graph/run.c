// A run of a command buffer. It is one submission, unless commands have events of their own: then
// it is cut after each of those, and before each command that waits for events. It is also cut
// before a copy whose source a driver could read too early, around a host task, and around a copy
// that may block: the backend lets go of the queue's lock only for a copy that is alone.
#include "adapters/core/graph/command_buffer.h"
#include "adapters/core/memory/virtual_memory.h"
#include "adapters/core/schedule/pending_tasks.h"

// Nodes that are submitted together.
struct section {
    const node_t *first;
    const node_t *end;
    const struct command *commands;
    size_t command_count;
};

static void add_waits(struct events *waits, const ur_event_handle_t *events, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(waits, events[i]);
    }
}

// Without the lock, since a submission may wait. An update may meanwhile drop the nodes' events,
// which come last in the wait list.
static ur_result_t submit_unlocked(ur_exp_command_buffer_handle_t buffer, struct target *target,
                                   const struct section *section, uint32_t first_of_nodes) {
    const struct order order = target->order;
    for (uint32_t i = first_of_nodes; i < order.wait_count; i++) {
        object_hold(&order.waits[i]->object);
    }
    mutex_unlock(&buffer->lock);
    ur_result_t result = target_submit(target, section->commands, section->command_count);
    for (uint32_t i = first_of_nodes; i < order.wait_count; i++) {
        event_drop(order.waits[i]);
    }
    mutex_lock(&buffer->lock);
    return result;
}

// Adds the nodes' waits to the order's, and the latest submission, which this one must not overlap.
static ur_result_t gather_waits(ur_exp_command_buffer_handle_t buffer,
                                const struct section *section, struct order *order,
                                uint32_t *first_of_nodes) {
    struct events *waits = &buffer->run_waits;
    waits->count = 0;
    add_waits(waits, order->waits, order->wait_count);
    if (buffer->last_run && event_known_state(buffer->last_run) == EVENT_PENDING) {
        ARRAY_PUSH(waits, buffer->last_run);
    }
    *first_of_nodes = (uint32_t)waits->count;
    for (const node_t *node = section->first; buffer->has_waits && node != section->end; node++) {
        add_waits(waits, (*node)->waits.items, (*node)->waits.count);
    }
    if (waits->failed) {
        ARRAY_DEINIT(waits);
        return fail_out_of_memory();
    }
    order->waits = waits->items;
    order->wait_count = (uint32_t)waits->count;
    return UR_RESULT_SUCCESS;
}

// Leaves the section's event in `last_run`, and gives a reference to it where the order wants one.
static ur_result_t submit_section(ur_exp_command_buffer_handle_t buffer, ur_queue_handle_t queue,
                                  const struct section *section, struct order order) {
    ASSERT_LOCKED(&buffer->lock);
    ur_event_handle_t *wanted = order.event;
    ur_event_handle_t event;
    order.event = &event;
    uint32_t first_of_nodes;
    TRY(gather_waits(buffer, section, &order, &first_of_nodes));
    struct target target = target_on_queue(queue, order);
    TRY(submit_unlocked(buffer, &target, section, first_of_nodes));
    if (buffer->last_run) {
        event_drop(buffer->last_run);
    }
    object_hold(&event->object);
    buffer->last_run = event;
    if (!wanted) {
        return core_event_release(event);
    }
    *wanted = event;
    return UR_RESULT_SUCCESS;
}

// For the node that comes after the section.
static bool starts_a_section(const struct section *section) {
    node_t node = *section->end;
    return section->end[-1]->event || node->waits.count > 0 || section->end[-1]->runs_alone ||
           node->runs_alone ||
           pending_tasks_may_write_source(node->owner->context,
                                          section->commands + section->command_count,
                                          node->run_command_count);
}

static struct section next_section(struct section earlier, const node_t *end) {
    struct section section = {earlier.end, earlier.end, earlier.commands + earlier.command_count,
                              0};
    do {
        section.command_count += (*section.end++)->run_command_count;
    } while (section.end != end && !starts_a_section(&section));
    return section;
}

// The order's wait list is for the first section, and its event for the last.
static ur_result_t submit_sections(ur_exp_command_buffer_handle_t buffer, ur_queue_handle_t queue,
                                   const struct section *all, struct order order) {
    ur_event_handle_t *wanted = order.event;
    struct section section = {.end = all->first, .commands = all->commands};
    while (section.end != all->end) {
        section = next_section(section, all->end);
        order.event = section.end == all->end ? wanted : NULL;
        TRY(submit_section(buffer, queue, &section, order));
        order.wait_count = 0;
        if (section.end[-1]->event) {
            event_follow(section.end[-1]->event, buffer->last_run);
        }
    }
    return UR_RESULT_SUCCESS;
}

// The run's event is its last section's, so its start is taken from a marker before the first.
static ur_result_t submit_timed_sections(ur_exp_command_buffer_handle_t buffer,
                                         ur_queue_handle_t queue, const struct section *all,
                                         struct order order) {
    ur_event_handle_t start_marker;
    struct order opening = order;
    opening.event = &start_marker;
    TRY(submit_section(buffer, queue, &(struct section){0}, opening));
    order.wait_count = 0;
    ur_result_t result = submit_sections(buffer, queue, all, order);
    if (result == UR_RESULT_SUCCESS) {
        event_start_at(*order.event, start_marker);
    }
    core_event_release(start_marker);
    return result;
}

static ur_result_t check_run(ur_exp_command_buffer_handle_t buffer) {
    if (!buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "a command buffer is finalized before it is enqueued");
    }
    TRY(command_buffer_prepare(buffer));
    return virtual_has_reservations(buffer->context)
               ? virtual_check_commands(buffer->context, buffer->commands.items,
                                        buffer->commands.count)
               : UR_RESULT_SUCCESS;
}

static ur_result_t submit_run(ur_exp_command_buffer_handle_t buffer, const struct claim *claim,
                              bool is_cut) {
    SCOPED_LOCK(&buffer->lock);
    ur_queue_handle_t queue = claim->queue;
    const node_t *nodes = buffer->nodes.items;
    struct section all = {nodes, nodes ? nodes + buffer->nodes.count : NULL,
                          buffer->run_commands.items, buffer->run_commands.count};
    if (is_cut) {
        return claim->order.event && (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE)
                   ? submit_timed_sections(buffer, queue, &all, claim->order)
                   : submit_sections(buffer, queue, &all, claim->order);
    }
    return submit_section(buffer, queue, &all, claim->order);
}

// A run follows the one before, so it needs that one's last event.
static ur_result_t begin_submitting(ur_exp_command_buffer_handle_t buffer) {
    SCOPED_LOCK(&buffer->lock);
    while (buffer->is_being_submitted) {
        mutex_wait(&buffer->lock, &buffer->submitted);
    }
    TRY(check_run(buffer));
    buffer->is_being_submitted = true;
    return UR_RESULT_SUCCESS;
}

static void end_submitting(ur_exp_command_buffer_handle_t buffer) {
    mutex_lock(&buffer->lock);
    struct recordings replaced = buffer->replaced;
    buffer->replaced = (struct recordings){0};
    buffer->is_being_submitted = false;
    pthread_cond_broadcast(&buffer->submitted);
    mutex_unlock(&buffer->lock);
    ARRAY_FOR_EACH(recording, &replaced) {
        recording_deinit(recording, buffer->context);
    }
    ARRAY_DEINIT(&replaced);
}

ur_result_t core_enqueue_command_buffer_exp(struct target *target,
                                            ur_exp_command_buffer_handle_t buffer) {
    if (target->context != buffer->context || target->device != buffer->device) {
        return fail(UR_RESULT_ERROR_INVALID_QUEUE,
                    "the queue is not of the context and device that the command buffer was made "
                    "for");
    }
    TRY(begin_submitting(buffer));
    bool is_cut = buffer->has_events || buffer->has_lone_nodes ||
                  pending_tasks_may_write_source(buffer->context, buffer->run_commands.items,
                                                 buffer->run_commands.count);
    struct claim claim = {.context = target->context,
                          .member = target->member,
                          .queue = target->queue,
                          .uses = &buffer->uses,
                          .given = &target->order};
    ur_result_t result = claim_begin(&claim);
    if (result == UR_RESULT_SUCCESS) {
        result = submit_run(buffer, &claim, is_cut);
    }
    result = claim_end(&claim, result);
    ur_event_handle_t begun = result != UR_RESULT_SUCCESS && is_cut ? buffer->last_run : NULL;
    if (begun) {
        object_hold(&begun->object);
    }
    end_submitting(buffer);
    // The client gets no event for the sections that were submitted.
    if (begun) {
        (void)event_wait(begun);
        event_drop(begun);
    }
    return result;
}
