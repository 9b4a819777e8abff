// Command buffers: nodes in the order of their appending, which is one that their dependencies
// allow. Thread-safe unless a function says otherwise.
#ifndef YOKE_CORE_GRAPH_COMMAND_BUFFER_H
#define YOKE_CORE_GRAPH_COMMAND_BUFFER_H

#include "adapters/backend/graph.h"
#include "adapters/core/commands/target.h"
#include "adapters/core/schedule/retire.h"
#include "util/mutex.h"

// A backend's graph, which may outlive its owner until its runs have ended.
struct graph {
    struct backend_graph *backend;
    struct retired_item retired;
    bool writes_pageable_memory;
};

// What a launch was recorded from, for an update to start with.
struct launch_source;

// A node. It belongs to its command buffer, and the client has no reference to count.
struct ur_exp_command_buffer_command_handle_t_ {
    struct object object;
    ur_exp_command_buffer_handle_t owner;
    struct recording recording;
    struct ARRAY_OF(uint32_t) predecessors; // The indices of earlier nodes.
    struct events waits;                    // Held.
    ur_event_handle_t event;                // A recorded one, held; or null.
    struct launch_source *launch;           // Null unless it is a launch.
    bool is_prepared;                       // What a run submits has its latest recording.
    bool runs_alone;                        // It is a submission by itself.
    size_t run_command_count; // Its share of those. A graph counts for the first of its nodes.
    struct graph *native;     // Null unless it is a native command.
};

typedef struct ur_exp_command_buffer_command_handle_t_ *node_t;

// Neighbouring nodes that one graph can hold, or a single node that none can.
struct node_range {
    uint32_t first;
    uint32_t end;
    bool fits_a_graph;
    struct graph *graph; // Null while their commands are replayed.
};

struct recordings ARRAY_OF(struct recording);

struct ur_exp_command_buffer_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    ur_device_handle_t device;
    uint32_t member;
    ur_exp_command_buffer_desc_t description;

    struct mutex lock; // Guards what follows, and the nodes. Taken before every other lock.
    struct ARRAY_OF(node_t) nodes;
    bool is_finalized;
    bool has_waits;
    bool has_events;
    bool has_lone_nodes;
    ur_native_handle_t draft; // 0 until the client asks for it.

    // One thread at a time submits a run, and lets go of the lock wherever it may wait.
    bool is_being_submitted;
    pthread_cond_t submitted;
    struct recordings replaced; // By updates meanwhile. The run's commands point into them.

    bool is_prepared; // The next four are up to date.
    // Once it is finalized, these are the submitting thread's, with the lock or without.
    struct ARRAY_OF(struct node_range) ranges;
    struct commands commands;     // All nodes'.
    struct commands run_commands; // What a run submits: those, with graphs in the place of ranges.
    struct replica_uses uses;     // What a run claims.
    ur_event_handle_t last_run;   // Held, or null. Of the latest submission.
    struct events run_waits;      // Room for a submission's wait list.
};

// One call that appends a node.
struct append {
    // Where the client wants the node, and what it wants back.
    ur_exp_command_buffer_handle_t buffer;
    ur_command_t type;
    uint32_t sync_count;
    const ur_exp_command_buffer_sync_point_t *syncs;
    uint32_t wait_count;
    const ur_event_handle_t *waits;
    ur_exp_command_buffer_sync_point_t *sync_point;
    ur_event_handle_t *event;
    node_t *command;

    // Set by append_begin.
    node_t node;
    struct target target;
};

// A node is made, recorded into, and then always passed to append_end with the recording's result,
// which destroys it on any failure.
ur_result_t append_begin(struct append *append);
ur_result_t append_end(struct append *append, ur_result_t recorded);

// Records into the node.
struct target node_target(node_t node);

// With the lock taken: INVALID_OPERATION unless the client may update the command buffer now.
ur_result_t command_buffer_check_updatable(ur_exp_command_buffer_handle_t buffer);
// With the lock taken: brings what a run submits up to date with the nodes.
ur_result_t command_buffer_prepare(ur_exp_command_buffer_handle_t buffer);
// Retires their graphs.
void command_buffer_forget_ranges(ur_exp_command_buffer_handle_t buffer);
// Makes the node run what `draft` holds now.
ur_result_t node_record_draft(node_t node, ur_native_handle_t draft);

// Takes the backend's graph over, also when it fails.
ur_result_t graph_adopt(struct backend_graph *backend, struct graph **graph);

// Both take null.
void launch_source_destroy(struct launch_source *source);
void graph_retire(ur_context_handle_t context, struct graph *graph);

#endif
