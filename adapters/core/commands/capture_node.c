// From an enqueue's order to a node's place in its graph.
#include "adapters/core/commands/open_capture.h"
#include "ur_names.h"

// The others give memory, times or work that exist once, or use images.
static bool can_be_captured(ur_command_t type) {
    switch (type) {
    case UR_COMMAND_KERNEL_LAUNCH:
    case UR_COMMAND_EVENTS_WAIT:
    case UR_COMMAND_EVENTS_WAIT_WITH_BARRIER:
    case UR_COMMAND_MEM_BUFFER_READ:
    case UR_COMMAND_MEM_BUFFER_WRITE:
    case UR_COMMAND_MEM_BUFFER_READ_RECT:
    case UR_COMMAND_MEM_BUFFER_WRITE_RECT:
    case UR_COMMAND_MEM_BUFFER_COPY:
    case UR_COMMAND_MEM_BUFFER_COPY_RECT:
    case UR_COMMAND_MEM_BUFFER_FILL:
    case UR_COMMAND_USM_FILL:
    case UR_COMMAND_USM_MEMCPY:
    case UR_COMMAND_USM_PREFETCH:
    case UR_COMMAND_USM_ADVISE:
    case UR_COMMAND_USM_FILL_2D:
    case UR_COMMAND_USM_MEMCPY_2D:
    case UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE:
    case UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ:
    case UR_COMMAND_HOST_TASK_EXP:
        return true;
    default:
        return false;
    }
}

// What a wait list has to do with captures.
struct awaited {
    uint64_t capture;          // That of its captured commands, or 0.
    struct node_indices nodes; // Their nodes.
    bool has_shared_event;
    bool has_other_work; // Which is not known to have ended.
};

static bool is_known_complete(ur_event_handle_t event) {
    enum event_state state = event_known_state(event);
    return state == EVENT_COMPLETE ||
           (state == EVENT_PENDING && event->queue && lane_has_ended(event->lane, event->number));
}

static ur_result_t read_wait(ur_event_handle_t event, struct awaited *awaited) {
    if (event->kind != EVENT_IN_GRAPH) {
        awaited->has_other_work |= !is_known_complete(event);
        return UR_RESULT_SUCCESS;
    }
    if (awaited->capture != 0 && awaited->capture != event->capture) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT,
                    "the wait list has events of two captures");
    }
    awaited->capture = event->capture;
    return ARRAY_PUSH(&awaited->nodes, (uint32_t)event->number) ? UR_RESULT_SUCCESS
                                                                : fail_out_of_memory();
}

static ur_result_t read_waits(const struct order *order, struct awaited *awaited) {
    for (uint32_t i = 0; i < order->wait_count; i++) {
        awaited->has_shared_event |=
            order->waits[i]->kind == EVENT_RECORDED && order->waits[i]->ipc;
        ur_event_handle_t event = event_hold_submitted(order->waits[i]);
        if (event) {
            ur_result_t result = read_wait(event, awaited);
            event_drop(event);
            TRY(result);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_queue(const struct capture *capture, ur_queue_handle_t queue) {
    if (queue->capture && queue->capture != capture) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT,
                    "the queue is in one capture, and the wait list has an event of another");
    }
    if (queue->context != capture->graph->context || queue->device != capture->graph->device) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                    "the wait list has an event of a capture on another context or device, which "
                    "the queue cannot join");
    }
    return UR_RESULT_SUCCESS;
}

// Leaves the number at 0 for a command that is to run.
static ur_result_t choose_capture(ur_queue_handle_t queue, uint64_t *number) {
    if (*number == 0 && !queue->capture) {
        return UR_RESULT_SUCCESS;
    }
    SCOPED_LOCK(&graphs_lock);
    const struct capture *capture = *number == 0 ? queue->capture : capture_find(*number);
    if (!capture) {
        return *number == 0 ? UR_RESULT_SUCCESS : event_refuse_in_graph();
    }
    *number = capture->number;
    return check_queue(capture, queue);
}

ur_result_t capture_refuse_shared_event(void) {
    return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                "a graph can neither wait for an event that processes share, nor signal one");
}

static ur_result_t check_order(const struct order *order, const struct awaited *awaited) {
    if (!can_be_captured(order->type)) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED, "%s cannot be captured in a graph",
                    command_name(order->type));
    }
    if (order->blocking) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                    "a captured command does not run yet, so its call cannot block");
    }
    if (awaited->has_shared_event) {
        return capture_refuse_shared_event();
    }
    if (awaited->has_other_work) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                    "a captured command cannot wait for work outside its capture; give that event "
                    "to urEnqueueGraphExp, or wait for it first");
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t start_node(ur_queue_handle_t queue, const struct order *order,
                              struct awaited *awaited, struct recording **recording) {
    TRY(read_waits(order, awaited));
    TRY(choose_capture(queue, &awaited->capture));
    if (awaited->capture == 0) {
        return UR_RESULT_SUCCESS;
    }
    TRY(check_order(order, awaited));
    struct captured_node *node = malloc(sizeof *node);
    if (!node) {
        return fail_out_of_memory();
    }
    *node = (struct captured_node){
        .type = order->type, .predecessors = awaited->nodes, .capture = awaited->capture};
    awaited->nodes = (struct node_indices){0};
    *recording = &node->recording;
    return UR_RESULT_SUCCESS;
}

ur_result_t capture_start_node(ur_queue_handle_t queue, const struct order *order,
                               struct recording **recording) {
    struct awaited awaited = {0};
    *recording = NULL;
    ur_result_t result = start_node(queue, order, &awaited, recording);
    ARRAY_DEINIT(&awaited.nodes);
    return result;
}

static int compare_indices(const void *one, const void *other) {
    uint32_t a = *(const uint32_t *)one;
    uint32_t b = *(const uint32_t *)other;
    return (a > b) - (a < b);
}

// A driver may refuse an edge that it has already.
static void remove_repeats(struct node_indices *indices) {
    if (indices->count < 2) {
        return;
    }
    qsort(indices->items, indices->count, sizeof *indices->items, compare_indices);
    size_t kept = 1;
    ARRAY_FOR_EACH(index, indices) {
        if (*index != indices->items[kept - 1]) {
            indices->items[kept++] = *index;
        }
    }
    indices->count = kept;
}

// Changes nothing in the queue when it fails.
static ur_result_t take_turn(struct captured_queue *captured, const struct order *order,
                             struct captured_node *node, uint32_t index) {
    bool in_order = captured->queue->lane->in_order;
    bool after_all = in_order || order->after_all;
    if (after_all) {
        ARRAY_FOR_EACH(earlier, &captured->latest) {
            ARRAY_PUSH(&node->predecessors, *earlier);
        }
    } else if (captured->has_barrier) {
        ARRAY_PUSH(&node->predecessors, captured->barrier);
    }
    if (node->predecessors.failed || !ARRAY_RESERVE(&captured->latest, 1)) {
        return fail_out_of_memory();
    }
    remove_repeats(&node->predecessors);
    captured->latest.count = after_all ? 0 : captured->latest.count;
    captured->latest.items[captured->latest.count++] = index;
    if (order->before_all) {
        captured->has_barrier = true;
        captured->barrier = index;
    }
    return UR_RESULT_SUCCESS;
}

// A queue joins the capture only with a node that is added.
static ur_result_t place(ur_queue_handle_t queue, const struct order *order,
                         struct captured_node *node, ur_event_handle_t event) {
    SCOPED_LOCK(&graphs_lock);
    struct capture *capture = capture_find(node->capture);
    if (!capture) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED,
                    "another thread has ended the capture during the call");
    }
    TRY(check_queue(capture, queue));
    struct captured_nodes *nodes = &capture->graph->nodes;
    if (!ARRAY_RESERVE(nodes, 1) || !ARRAY_RESERVE(&capture->queues, 1)) {
        return fail_out_of_memory();
    }
    struct captured_queue joining = {.queue = queue};
    struct captured_queue *known = capture_find_queue(capture, queue);
    TRY(take_turn(known ? known : &joining, order, node, (uint32_t)nodes->count));
    if (!known) {
        capture_add_queue(capture, joining);
    }
    if (event) {
        event->capture = capture->number;
        event->number = nodes->count;
    }
    node->is_of_first_queue = known == capture->queues.items;
    nodes->items[nodes->count++] = node;
    return UR_RESULT_SUCCESS;
}

static ur_result_t place_with_event(ur_queue_handle_t queue, const struct order *order,
                                    struct captured_node *node) {
    ur_event_handle_t event = event_create(queue->context, EVENT_IN_GRAPH, order->type);
    if (!event) {
        return fail_out_of_memory();
    }
    event->state = EVENT_FAILED;
    ur_result_t result = place(queue, order, node, event);
    if (result == UR_RESULT_SUCCESS) {
        *order->event = event;
    } else {
        event_drop(event);
    }
    return result;
}

// A node holds no sampler, which is of use only with an image anyway.
static ur_result_t check_arguments(const struct command *commands, size_t count) {
    bool is_launch = count > 0 && commands->kind == COMMAND_LAUNCH;
    for (uint32_t i = 0; is_launch && i < commands->launch.argument_count; i++) {
        if (commands->launch.arguments[i].kind == ARGUMENT_OBJECT) {
            return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                        "argument %u is a sampler, which cannot be captured in a graph", i);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_node(ur_queue_handle_t queue, const struct order *order,
                            struct captured_node *node, const struct command *commands,
                            size_t count) {
    TRY(check_arguments(commands, count));
    TRY(recording_add_commands(&node->recording, commands, count));
    return order->event ? place_with_event(queue, order, node) : place(queue, order, node, NULL);
}

ur_result_t capture_add_node(ur_queue_handle_t queue, const struct order *order,
                             struct recording *recording, const struct command *commands,
                             size_t count) {
    struct captured_node *node = CONTAINER_OF(recording, struct captured_node, recording);
    ur_result_t result = add_node(queue, order, node, commands, count);
    if (result != UR_RESULT_SUCCESS) {
        captured_node_destroy(node, queue->context);
    }
    return result;
}

void capture_discard_node(ur_queue_handle_t queue, struct recording *recording) {
    captured_node_destroy(CONTAINER_OF(recording, struct captured_node, recording), queue->context);
}
