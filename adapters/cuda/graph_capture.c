// Describes a plan by capturing what the queues' own command code puts on streams.
//
// A node goes on a branch, which is a stream that only captures. It continues the branch that ends
// in one of its predecessors, or else starts one, and waits by events for its other predecessors.
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/graph.h"
#include "adapters/stream/queue.h"
#include "adapters/stream/status.h"

#include <stdlib.h>

// As many as a device has hardware queues for. Past that, independent nodes share a branch.
#define MAX_BRANCHES 32

static const char action[] = "capturing a graph";

struct branch {
    struct queue_stream stream;
    uint32_t last_node;
};

struct node_place {
    uint32_t branch;
    bool is_awaited;          // By another branch.
    struct driver_event *end; // Made when it is awaited.
};

struct capture {
    struct backend_device *device;
    const struct graph_plan *plan;
    struct node_place *places; // For each node.
    struct driver_node **launches;
    struct driver_event *joint;
    uint32_t branch_count;
    struct branch branches[MAX_BRANCHES]; // The capture begins and ends on the first.
};

static uint32_t choose_branch(struct capture *capture, uint32_t index) {
    const struct graph_node *node = &capture->plan->nodes[index];
    for (uint32_t i = 0; i < node->predecessor_count; i++) {
        uint32_t branch = capture->places[node->predecessors[i]].branch;
        if (capture->branches[branch].last_node == node->predecessors[i]) {
            return branch;
        }
    }
    return capture->branch_count < MAX_BRANCHES ? capture->branch_count++ : index % MAX_BRANCHES;
}

static void lay_out(struct capture *capture) {
    for (uint32_t index = 0; index < capture->plan->node_count; index++) {
        const struct graph_node *node = &capture->plan->nodes[index];
        uint32_t branch = choose_branch(capture, index);
        capture->places[index].branch = branch;
        capture->branches[branch].last_node = index;
        for (uint32_t i = 0; i < node->predecessor_count; i++) {
            struct node_place *earlier = &capture->places[node->predecessors[i]];
            earlier->is_awaited |= earlier->branch != branch;
        }
    }
}

static ur_result_t check(const struct capture *capture, int status) {
    return driver_result(capture->device, status, action);
}

static struct driver_stream *stream_of(const struct capture *capture, uint32_t branch) {
    return capture->branches[branch].stream.handle;
}

static ur_result_t make_event(const struct capture *capture, struct driver_event **event) {
    struct driver_event *created = NULL;
    TRY(check(capture, driver.event_create(&created, DRIVER_EVENT_UNTIMED)));
    *event = created;
    return UR_RESULT_SUCCESS;
}

static ur_result_t acquire(struct capture *capture) {
    for (uint32_t i = 0; i < capture->branch_count; i++) {
        struct driver_stream *stream = NULL;
        TRY(check(capture, driver.stream_create(&stream, DRIVER_STREAM_NON_BLOCKING, 0)));
        capture->branches[i].stream.device = capture->device;
        capture->branches[i].stream.handle = stream;
    }
    for (uint32_t i = 0; i < capture->plan->node_count; i++) {
        if (capture->places[i].is_awaited) {
            TRY(make_event(capture, &capture->places[i].end));
        }
    }
    return make_event(capture, &capture->joint);
}

static void release(struct capture *capture) {
    for (uint32_t i = 0; i < capture->branch_count; i++) {
        stream_deinit(&capture->branches[i].stream);
    }
    for (uint32_t i = 0; i < capture->plan->node_count; i++) {
        if (capture->places[i].end != NULL) {
            driver.event_destroy(capture->places[i].end);
        }
    }
    if (capture->joint != NULL) {
        driver.event_destroy(capture->joint);
    }
}

static ur_result_t join(const struct capture *capture, uint32_t follower, uint32_t leader) {
    TRY(check(capture, driver.event_record(capture->joint, stream_of(capture, leader))));
    return check(capture, driver.stream_wait(stream_of(capture, follower), capture->joint, 0));
}

// Null where the driver does not tell.
static struct driver_node *last_captured(struct driver_stream *stream) {
    struct driver_node *const *last = NULL;
    size_t count = 0;
    bool is_told = cuda.cuStreamGetCaptureInfo_v2 != NULL &&
                   cuda.cuStreamGetCaptureInfo_v2(stream, &(int){0}, NULL, NULL, &last, &count) ==
                       DRIVER_SUCCESS;
    return is_told && count == 1 ? *last : NULL;
}

static ur_result_t add_node(struct capture *capture, const struct graph_node *node,
                            const struct node_place *place) {
    struct queue_stream *stream = &capture->branches[place->branch].stream;
    for (uint32_t i = 0; i < node->predecessor_count; i++) {
        const struct node_place *earlier = &capture->places[node->predecessors[i]];
        if (earlier->branch != place->branch) {
            TRY(check(capture, driver.stream_wait(stream->handle, earlier->end, 0)));
        }
    }
    for (size_t i = 0; i < node->command_count; i++) {
        TRY(queue_run_command(stream, &node->commands[i]));
    }
    if (capture->launches != NULL && graph_node_describe(node, &(struct driver_kernel){0})) {
        capture->launches[node - capture->plan->nodes] = last_captured(stream->handle);
    }
    return place->is_awaited ? check(capture, driver.event_record(place->end, stream->handle))
                             : UR_RESULT_SUCCESS;
}

static ur_result_t add_nodes(struct capture *capture) {
    for (uint32_t branch = 1; branch < capture->branch_count; branch++) {
        TRY(join(capture, branch, 0));
    }
    for (uint32_t i = 0; i < capture->plan->node_count; i++) {
        TRY(add_node(capture, &capture->plan->nodes[i], &capture->places[i]));
    }
    for (uint32_t branch = 1; branch < capture->branch_count; branch++) {
        TRY(join(capture, 0, branch));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t record(struct capture *capture, struct driver_graph **description) {
    TRY(acquire(capture));
    // The stricter modes would forbid calls such as an allocation, to the client's threads too.
    TRY(check(capture,
              cuda.cuStreamBeginCapture_v2(stream_of(capture, 0), DRIVER_CAPTURE_RELAXED)));
    ur_result_t result = add_nodes(capture);
    struct driver_graph *captured = NULL;
    int status = cuda.cuStreamEndCapture(stream_of(capture, 0), &captured);
    if (result != UR_RESULT_SUCCESS) {
        if (status == DRIVER_SUCCESS) {
            driver.graph_destroy(captured);
        }
        return result;
    }
    *description = status == DRIVER_SUCCESS ? captured : NULL;
    return check(capture, status);
}

bool binding_graph_takes(struct backend_device *device, const struct command *command) {
    (void)device, (void)command;
    return true;
}

ur_result_t binding_describe_plan(struct backend_device *device, const struct graph_plan *plan,
                                  struct graph_parts *parts, struct driver_node **launches) {
    struct node_place *places =
        ARRAY_PUSH(parts, NULL) ? calloc(plan->node_count, sizeof *places) : NULL;
    if (places == NULL) {
        return fail_out_of_memory();
    }
    struct capture capture = {
        .device = device, .plan = plan, .places = places, .launches = launches};
    lay_out(&capture);
    ur_result_t result = record(&capture, &parts->items[parts->count - 1]);
    release(&capture);
    free(places);
    return result;
}
