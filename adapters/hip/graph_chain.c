// Describes a plan node by node, as one chain in the plan's order.
//
// HIP's graphs leave no other way. A capture overflows the stack where two streams wait for each
// other, and does not see 3D copies or cooperative launches, which then run once. A graph with
// branches skips some of its waits. A chain is also what HIP launches fastest.
#include "adapters/hip/calls.h"
#include "adapters/stream/launch.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"

// HIP walks a graph by recursion, with a frame for each node of a chain.
#define MAX_PART_NODES 512

static const char action[] = "building a graph";

struct chain {
    struct backend_device *device;
    struct driver_graph *graph;
    struct driver_node *last; // Null while the graph is empty.
    uint32_t length;
};

// Instantiating records the kernels of a fill or of a copy of rows. With any other memory HIP may
// do the work without a kernel, and so does it then, and in no launch.
static bool is_own_memory(const struct backend_device *device, const struct operand *operand) {
    return operand->type == UR_USM_TYPE_DEVICE && operand->device == device;
}

bool binding_graph_takes(struct backend_device *device, const struct command *command) {
    if (command->kind == COMMAND_LAUNCH) {
        return !command->launch.cooperative;
    }
    if (command->kind == COMMAND_FILL) {
        return is_own_memory(device, &command->fill.to) &&
               transfer_plan_set(device, &command->fill, &(struct driver_set){0});
    }
    const struct copy copy = transfer_flatten(command->copy);
    return (copy.height == 1 && copy.depth == 1) ||
           (is_own_memory(device, &copy.to) && is_own_memory(device, &copy.from) &&
            transfer_plan_volume(device, &copy, &(struct volume_copy){0}));
}

static ur_result_t add_work(const struct chain *chain, const struct node_work *work,
                            struct driver_node **node) {
    return driver_result(chain->device,
                         binding_add_node(chain->device, chain->graph, chain->last, work, node),
                         action);
}

static ur_result_t add_launch(const struct chain *chain, const struct launch *launch,
                              struct driver_node **node) {
    uint32_t offset[3];
    struct node_work work = {.kind = NODE_KERNEL};
    TRY(launch_describe_with_offset(launch, offset, &work.kernel));
    return add_work(chain, &work, node);
}

// With a width of 0, HIP leaves out a check that takes every pointer for its allocation's start.
static hipPitchedPtr pitched(const struct volume_end *end) {
    return (hipPitchedPtr){.ptr = end->pointer, .pitch = end->pitch, .ysize = end->slice_rows};
}

static ur_result_t add_copy(const struct chain *chain, const struct copy *given,
                            struct driver_node **node) {
    const struct copy copy = transfer_flatten(*given);
    if (copy.height == 1 && copy.depth == 1) {
        const struct driver_copy bytes = {copy.to.pointer, copy.from.pointer, copy.width};
        return add_work(chain, &(struct node_work){NODE_COPY, .copy = bytes}, node);
    }
    struct volume_copy volume;
    transfer_plan_volume(chain->device, &copy, &volume);
    const hipMemcpy3DParms request = {
        .srcPtr = pitched(&volume.from),
        .dstPtr = pitched(&volume.to),
        .extent = {volume.width, volume.height, volume.depth},
        .kind = hipMemcpyDeviceToDevice,
    };
    return driver_result(
        chain->device,
        hip.hipGraphAddMemcpyNode(node, chain->graph, &chain->last, chain->last != NULL, &request),
        action);
}

static ur_result_t add_fill(const struct chain *chain, const struct fill *fill,
                            struct driver_node **node) {
    struct node_work work = {.kind = NODE_SET};
    transfer_plan_set(chain->device, fill, &work.set);
    return add_work(chain, &work, node);
}

static ur_result_t begin_part(struct chain *chain, struct graph_parts *parts) {
    if (!ARRAY_RESERVE(parts, 1)) {
        return fail_out_of_memory();
    }
    *chain = (struct chain){.device = chain->device};
    TRY(driver_result(chain->device, driver.graph_create(&chain->graph, 0), action));
    ARRAY_PUSH(parts, chain->graph);
    return UR_RESULT_SUCCESS;
}

static ur_result_t extend(struct chain *chain, const struct command *command,
                          struct graph_parts *parts) {
    if (chain->graph == NULL || chain->length == MAX_PART_NODES) {
        TRY(begin_part(chain, parts));
    }
    struct driver_node *node = NULL;
    TRY(command->kind == COMMAND_LAUNCH ? add_launch(chain, &command->launch, &node)
        : command->kind == COMMAND_COPY ? add_copy(chain, &command->copy, &node)
                                        : add_fill(chain, &command->fill, &node));
    chain->last = node;
    chain->length++;
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_describe_plan(struct backend_device *device, const struct graph_plan *plan,
                                  struct graph_parts *parts, struct driver_node **launches) {
    (void)launches;
    struct chain chain = {.device = device};
    for (uint32_t i = 0; i < plan->node_count; i++) {
        for (size_t j = 0; j < plan->nodes[i].command_count; j++) {
            TRY(extend(&chain, &plan->nodes[i].commands[j], parts));
        }
    }
    return UR_RESULT_SUCCESS;
}
