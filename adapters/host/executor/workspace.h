// The memory that groups with barriers run in. For the executor's own files.
#ifndef YOKE_HOST_WORKSPACE_H
#define YOKE_HOST_WORKSPACE_H

#include "adapters/host/executor/executor.h"
#include "adapters/prelude/host_image.h"

enum {
    LOCAL_ALIGNMENT = 128
};

// The items of a group that have not ended form a ring with the thread that runs them. A barrier is
// a switch to the next in the ring, so when the turn comes round again, all have reached it.
struct item {
    struct yoke_host_item place; // First, since the kernel hands its address back.
    void *stack_pointer;
    struct item *next;
    struct item *previous;
    struct group *group;
};

struct group {
    struct yoke_host_group place;
    const struct yoke_host_kernel *code;
    struct item thread;
    bool at_grid_barrier;
    char *stacks;
    size_t stacks_size;
};

struct growing_block {
    void *bytes;
    size_t size;
};

struct executor_workspace {
    struct growing_block groups;
    struct growing_block items;
    struct growing_block local_memory;

    char *stacks;
    size_t stack_count;
    size_t stack_stride; // A stack and the guard page below it.
    size_t guard_count;
    void *fibre_identity;

    const struct executor_launch *resident_launch;
    size_t first_resident;
    size_t resident_count;
};

// Makes room for that many groups at once. What was in the workspace is lost.
ur_result_t workspace_reserve(struct executor_workspace *workspace, size_t groups,
                              size_t items_each, size_t local_bytes_each);

#endif
