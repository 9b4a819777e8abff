// The memory that kernels run in. For the executor's own files.
#ifndef YOKE_HOST_WORKSPACE_H
#define YOKE_HOST_WORKSPACE_H

#include "adapters/host/executor/executor.h"
#include "adapters/prelude/host_binary.h"

enum {
    LOCAL_ALIGNMENT = 128,
    FRAMES_ALIGNMENT = 64,
};

// The items of a group that have not ended form a ring with the thread that runs them. A barrier is
// a switch to the next in the ring, so when the turn comes round again, all have reached it.
//
// All items run on the workspace's one stack, and an item that waits has its frames copied aside.
// A stack for each would need a guard page for each, and Linux allows a process too few of those.
struct item {
    struct yoke_host_item place; // First, since the kernel hands its address back.
    void *stack_pointer;         // Null until it has reached a barrier.
    size_t index;
    struct item *next;
    struct item *previous;
    struct group *group;
};

struct group {
    struct yoke_host_group place;
    const struct yoke_host_kernel *code;
    struct item thread;
    bool at_grid_barrier;
    bool has_overflowed;
    struct executor_workspace *workspace;
    char *stack_top;
    size_t item_count;
    char *frames;
    size_t frames_stride; // The most that an item has needed, so that they stay close together.
};

struct growing_block {
    void *bytes;
    size_t size;
};

struct executor_workspace {
    struct growing_block groups;
    struct growing_block items;
    struct growing_block local_memory;

    char *stack; // Starts with its guard.
    size_t stack_size;
    char *frames;
    size_t frames_size;
    size_t item_limit; // On the frames of one waiting item.
    void *fibre_identity;

    const struct executor_launch *resident_launch;
    size_t first_resident;
    size_t resident_count;
    ur_result_t resident_result;
};

// Makes room for that many groups at once. What was in the workspace is lost.
ur_result_t workspace_reserve(struct executor_workspace *workspace, size_t groups,
                              size_t items_each, size_t local_bytes_each);

#endif
