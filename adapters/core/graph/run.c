// A run of a command buffer. It is one submission, unless commands have events of their own: then
// it is cut after each of those, and before each command that waits for events.
#include "adapters/core/graph/command_buffer.h"
#include "adapters/core/memory/virtual_memory.h"
#include "adapters/core/schedule/recorded_event.h"
#include "adapters/core/storage/claim.h"

// Nodes that are submitted together.
struct section {
    const node_t *first;
    const node_t *end;
    const struct command *commands;
    size_t command_count;
};

static void add_waits(struct text *waits, const void *events, size_t size) {
    if (size > 0) {
        text_append(waits, events, size);
    }
}

// Adds the nodes' waits to the order's, and the latest submission, which this one must not overlap.
static ur_result_t gather_waits(ur_exp_command_buffer_handle_t buffer,
                                const struct section *section, struct order *order) {
    struct text *waits = &buffer->run_waits;
    waits->size = 0;
    add_waits(waits, (const void *)order->waits, order->wait_count * sizeof(ur_event_handle_t));
    if (buffer->last_run && event_known_state(buffer->last_run) == EVENT_PENDING) {
        add_waits(waits, (const void *)&buffer->last_run, sizeof(ur_event_handle_t));
    }
    for (const node_t *node = section->first; buffer->has_waits && node != section->end; node++) {
        add_waits(waits, (*node)->waits.data, (*node)->waits.size);
    }
    if (waits->failed) {
        text_deinit(waits);
        return fail_out_of_memory();
    }
    order->waits = (const ur_event_handle_t *)waits->data;
    order->wait_count = waits->size / sizeof(ur_event_handle_t);
    return UR_RESULT_SUCCESS;
}

// Leaves the section's event in `last_run`, and gives a reference to it where the order wants one.
static ur_result_t submit_section(ur_exp_command_buffer_handle_t buffer, ur_queue_handle_t queue,
                                  const struct section *section, struct order order) {
    ur_event_handle_t *wanted = order.event;
    ur_event_handle_t event;
    order.event = &event;
    TRY(gather_waits(buffer, section, &order));
    TRY(queue_submit(queue, &order, section->commands, section->command_count));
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

static struct section next_section(struct section earlier, const node_t *end) {
    struct section section = {earlier.end, earlier.end, earlier.commands + earlier.command_count,
                              0};
    do {
        section.command_count += (*section.end++)->recording.commands.size / sizeof(struct command);
    } while (section.end != end && !section.end[-1]->signal && (*section.end)->waits.size == 0);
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
        if (section.end[-1]->signal) {
            signal_follow(section.end[-1]->signal, buffer->last_run);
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
        object_hold(&start_marker->object);
        (*order.event)->start_marker = start_marker;
        (*order.event)->submit_time = start_marker->submit_time;
    }
    core_event_release(start_marker);
    return result;
}

static ur_result_t submit_run(ur_exp_command_buffer_handle_t buffer, struct claim *claim) {
    if (!buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "a command buffer is finalized before it is enqueued");
    }
    if (virtual_has_reservations(buffer->context)) {
        TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
            TRY(virtual_check_commands(buffer->context, &(*node)->recording.commands));
        }
    }
    TRY(command_buffer_prepare(buffer));
    if (buffer->uses.size > 0) {
        text_append(&claim->uses, buffer->uses.data, buffer->uses.size);
        TRY(claim->uses.failed ? fail_out_of_memory() : claim_acquire(claim));
    }
    ur_queue_handle_t queue = claim->queue;
    const node_t *nodes = (const node_t *)buffer->nodes.data;
    struct section all = {nodes, nodes ? nodes + buffer->nodes.size / sizeof *nodes : NULL,
                          (const struct command *)buffer->commands.data,
                          buffer->commands.size / sizeof(struct command)};
    if (buffer->has_signals) {
        return claim->order.event && (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE)
                   ? submit_timed_sections(buffer, queue, &all, claim->order)
                   : submit_sections(buffer, queue, &all, claim->order);
    }
    struct command launch = {.kind = COMMAND_GRAPH};
    if (buffer->graph) {
        launch.graph = buffer->graph->backend;
        all.commands = &launch;
        all.command_count = 1;
    }
    return submit_section(buffer, queue, &all, claim->order);
}

ur_result_t core_enqueue_command_buffer_exp(ur_queue_handle_t queue,
                                            ur_exp_command_buffer_handle_t buffer,
                                            uint32_t wait_count, const ur_event_handle_t *waits,
                                            ur_event_handle_t *event) {
    if (queue->context != buffer->context || queue->device != buffer->device) {
        return fail(UR_RESULT_ERROR_INVALID_QUEUE,
                    "the queue is not of the context and device that the command buffer was made "
                    "for");
    }
    struct order order = ORDER(UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP);
    struct claim claim = claim_start(queue, &order);
    mutex_lock(&buffer->lock);
    ur_result_t result = claim_finish(&claim, submit_run(buffer, &claim));
    ur_event_handle_t begun =
        result != UR_RESULT_SUCCESS && buffer->has_signals ? buffer->last_run : NULL;
    if (begun) {
        object_hold(&begun->object);
    }
    mutex_unlock(&buffer->lock);
    // The client gets no event for the sections that were submitted.
    if (begun) {
        (void)event_wait(begun);
        event_drop(begun);
    }
    return result;
}
