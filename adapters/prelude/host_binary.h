// The contract between the host's executor and a shared object compiled from portable source. It is
// part of the host's prelude, so it includes nothing of Yoke's.
#ifndef YOKE_PRELUDE_HOST_BINARY_H
#define YOKE_PRELUDE_HOST_BINARY_H

#include <stddef.h>
#include <stdint.h>

// Rises with each addition below, so that an earlier executor refuses the binary. Saved binaries of
// every earlier version still run, so a member goes at the end of its struct.
#define YOKE_HOST_BINARY_VERSION 2

struct yoke_host_item {
    size_t id[3]; // Within its group.
};

struct yoke_host_group {
    void *const *values;
    size_t origin[3]; // The global id of the first item.
    // How far a plain kernel loops from there: less than a group where the last one overhangs, and
    // many groups at once for a kernel that cannot tell.
    size_t extent[3];
    size_t id[3];
    size_t size[3];
    size_t count[3];
    size_t global_offset[3];
    size_t global_size[3];
    char *fixed_local;
    char *dynamic_local;
    void (*group_barrier)(struct yoke_host_item *item);
    void (*grid_barrier)(struct yoke_host_item *item);
    char *kept; // For a kernel in phases: what its items' variables hold at a barrier.
};

struct yoke_host_kernel {
    const char *symbol;
    const char *body; // The name of the function that its notes come from.
    // Runs the item. A plain kernel gets none, and runs the whole extent; one in phases, the group.
    void (*entry)(const struct yoke_host_group *group, struct yoke_host_item *item);
    const uint32_t *parameter_sizes;
    uint32_t parameter_count; // Counts the frame.
    uint32_t kind;            // 1 for plain, 2 for group, 3 for grid.
};

// Left by a kernel's body: a local array, or with no size, a question about its place in a group.
// With no alignment, it says that the kernel is in phases, and the size is that of `kept`.
struct yoke_host_note {
    const char *body;
    size_t size;
    size_t alignment;
    size_t offset; // In the group's fixed local memory. The executor sets it on loading.
};

// The one symbol that a binary exports, as `yoke_host_image`, which saved binaries have.
struct yoke_host_binary {
    const struct yoke_host_kernel *const *kernels;
    const struct yoke_host_kernel *const *kernels_end;
    struct yoke_host_note *const *notes;
    struct yoke_host_note *const *notes_end;
};

#endif
