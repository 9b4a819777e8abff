// The beginning and the end of a capture.
#include "adapters/core/commands/open_capture.h"

atomic_uint open_capture_count;
static struct list open_captures = LIST_INITIALIZER(open_captures);

struct capture *capture_find(uint64_t number) {
    ASSERT_LOCKED(&graphs_lock);
    LIST_FOR_EACH(link, &open_captures) {
        struct capture *capture = CONTAINER_OF(link, struct capture, link);
        if (capture->number == number) {
            return capture;
        }
    }
    return NULL;
}

struct captured_queue *capture_find_queue(struct capture *capture, ur_queue_handle_t queue) {
    ARRAY_FOR_EACH(captured, &capture->queues) {
        if (captured->queue == queue) {
            return captured;
        }
    }
    return NULL;
}

// What the end of a capture leaves to be let go of without the lock.
struct remains {
    ur_context_handle_t context;
    struct captured_nodes nodes;
    ur_exp_graph_handle_t graph; // Null, or a reference.
};

static void remains_deinit(struct remains *remains) {
    captured_nodes_deinit(&remains->nodes, remains->context);
    if (remains->graph && object_release(&remains->graph->object)) {
        captured_graph_drop(remains->graph);
    }
}

static void end(struct capture *capture) {
    ASSERT_LOCKED(&graphs_lock);
    ARRAY_FOR_EACH(captured, &capture->queues) {
        captured->queue->capture = NULL;
        ARRAY_DEINIT(&captured->latest);
    }
    ARRAY_DEINIT(&capture->queues);
    capture->graph->capture = NULL;
    list_remove(&capture->link);
    open_capture_count--;
    free(capture);
}

// Ends it, and leaves its graph empty.
static struct remains give_up(struct capture *capture) {
    ur_exp_graph_handle_t graph = capture->graph;
    struct remains remains = {graph->context, graph->nodes, capture->owns_graph ? graph : NULL};
    graph->nodes = (struct captured_nodes){0};
    end(capture);
    return remains;
}

// No other queue can end the capture that began on a released one.
static void leave(ur_queue_handle_t queue) {
    struct remains remains = {0};
    mutex_lock(&graphs_lock);
    struct capture *capture = queue->capture;
    struct captured_queue *captured = capture ? capture_find_queue(capture, queue) : NULL;
    if (captured && captured == capture->queues.items) {
        remains = give_up(capture);
    } else if (captured) {
        ARRAY_DEINIT(&captured->latest);
        *captured = capture->queues.items[--capture->queues.count];
        queue->capture = NULL;
    }
    mutex_unlock(&graphs_lock);
    remains_deinit(&remains);
}

void capture_add_queue(struct capture *capture, struct captured_queue queue) {
    ASSERT_LOCKED(&graphs_lock);
    INVARIANT(capture->queues.count < capture->queues.capacity && !queue.queue->capture);
    capture->queues.items[capture->queues.count++] = queue;
    queue.queue->leave_capture = leave;
    queue.queue->capture = capture;
}

static ur_result_t begin(ur_queue_handle_t queue, ur_exp_graph_handle_t graph, bool owns_graph) {
    static uint64_t last_number;
    if (graph->context != queue->context) {
        return fail(UR_RESULT_ERROR_INVALID_CONTEXT,
                    "the graph and the queue belong to different contexts");
    }
    SCOPED_LOCK(&graphs_lock);
    if (queue->capture) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the queue is being captured already");
    }
    if (graph->capture) {
        return fail(UR_RESULT_ERROR_INVALID_ARGUMENT,
                    "another queue is being captured into the graph; a queue joins that capture "
                    "by waiting for one of its events");
    }
    if (graph->nodes.count > 0) {
        return fail(UR_RESULT_ERROR_INVALID_ARGUMENT,
                    "a capture needs an empty graph, and this one has %zu commands",
                    graph->nodes.count);
    }
    struct capture *capture = calloc(1, sizeof *capture);
    if (!capture || !ARRAY_RESERVE(&capture->queues, 1)) {
        free(capture);
        return fail_out_of_memory();
    }
    capture->number = ++last_number;
    capture->graph = graph;
    capture->owns_graph = owns_graph;
    graph->capture = capture;
    graph->device = queue->device;
    list_append(&open_captures, &capture->link);
    open_capture_count++;
    capture_add_queue(capture, (struct captured_queue){.queue = queue});
    return UR_RESULT_SUCCESS;
}

ur_result_t core_queue_begin_capture_into_graph_exp(ur_queue_handle_t queue,
                                                    ur_exp_graph_handle_t graph) {
    return begin(queue, graph, false);
}

ur_result_t core_queue_begin_graph_capture_exp(ur_queue_handle_t queue) {
    ur_exp_graph_handle_t graph;
    TRY(core_graph_create_exp(queue->context, &graph));
    ur_result_t result = begin(queue, graph, true);
    if (result != UR_RESULT_SUCCESS) {
        captured_graph_drop(graph);
    }
    return result;
}

// A marker does no work, so nothing needs to follow it.
static ur_result_t check_joined(const struct captured_nodes *nodes) {
    for (size_t i = nodes->count; i-- > 0;) {
        const struct captured_node *node = nodes->items[i];
        if (node->is_of_first_queue || node->is_joined) {
            ARRAY_FOR_EACH(earlier, &node->predecessors) {
                nodes->items[*earlier]->is_joined = true;
            }
        } else if (node->recording.commands.count > 0) {
            return fail(UR_RESULT_ERROR_GRAPH_UNJOINED_FORKS,
                        "the queue has not waited for command %zu of the capture, which went to "
                        "another queue; the capture has ended, and its commands are dropped",
                        i);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t end_on(ur_queue_handle_t queue, ur_exp_graph_handle_t *graph,
                          struct remains *remains) {
    SCOPED_LOCK(&graphs_lock);
    struct capture *capture = queue->capture;
    if (!capture) {
        return fail(UR_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING, "the queue is not being captured");
    }
    if (queue != capture->queues.items->queue) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                    "a capture ends on the queue on which it began, and this one has joined it");
    }
    ur_result_t result = check_joined(&capture->graph->nodes);
    if (result != UR_RESULT_SUCCESS) {
        *remains = give_up(capture);
        return result;
    }
    *graph = capture->graph;
    end(capture);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_queue_end_graph_capture_exp(ur_queue_handle_t queue,
                                             ur_exp_graph_handle_t *graph) {
    struct remains remains = {0};
    ur_result_t result = end_on(queue, graph, &remains);
    remains_deinit(&remains);
    return result;
}

ur_result_t core_graph_destroy_exp(ur_exp_graph_handle_t graph) {
    mutex_lock(&graphs_lock);
    if (graph->capture) {
        end(graph->capture);
    }
    mutex_unlock(&graphs_lock);
    remains_deinit(&(struct remains){.graph = graph});
    return UR_RESULT_SUCCESS;
}

ur_result_t core_queue_is_graph_capture_enabled_exp(ur_queue_handle_t queue, bool *is_enabled) {
    *is_enabled = queue->capture != NULL;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_queue_get_graph_exp(ur_queue_handle_t queue, ur_exp_graph_handle_t *graph) {
    SCOPED_LOCK(&graphs_lock);
    const struct capture *capture = queue->capture;
    *graph = capture ? capture->graph : NULL;
    return capture ? UR_RESULT_SUCCESS
                   : fail(UR_RESULT_ERROR_INVALID_OPERATION, "the queue is not being captured");
}
