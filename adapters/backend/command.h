// The backend interface: the work that a queue can be given. No command is empty.
#ifndef YOKE_BACKEND_COMMAND_H
#define YOKE_BACKEND_COMMAND_H

#include "adapters/backend/module.h"
#include "adapters/prelude/frame.h"

enum argument_kind {
    ARGUMENT_UNSET, // Never reaches a backend.
    ARGUMENT_VALUE,
    ARGUMENT_POINTER, // USM or a buffer's storage; may be null.
    ARGUMENT_LOCAL,   // Its value is a uint32_t offset into the launch's dynamic local memory.
    ARGUMENT_OBJECT,  // An image or a sampler, as backend/images.h gave it.
};

struct argument {
    enum argument_kind kind;
    uint32_t size; // Of the value; for ARGUMENT_LOCAL, of the memory.
};

static inline size_t argument_value_size(struct argument argument) {
    return argument.kind == ARGUMENT_LOCAL ? sizeof(uint32_t) : argument.size;
}

// Unused dimensions have size 1 and offset 0.
struct launch {
    struct backend_function *function;
    uint32_t dimensions;
    // The client's sizes. Groups overhang the global size only on a device with ragged groups, or
    // for a portable kernel, which is launched as whole groups and stops the surplus items itself.
    size_t global_size[3];
    size_t group_size[3];
    size_t group_count[3];
    size_t offset[3];         // All 0 for a portable kernel, whose frame has the offset.
    bool group_size_is_free;  // The client named none, and a driver may choose better.
    bool cooperative;         // Core has checked that the groups are resident together.
    uint32_t cluster_size[3]; // Groups to a cluster, x first; all 0 for none.
    size_t local_bytes;       // All dynamic local memory: scratch first, then the arguments.

    uint32_t argument_count;
    const struct argument *arguments;
    // Points to each argument's value, with one spare entry for the backend to use.
    void **values;
    // A portable kernel's last argument, else null. The backend may set its grid barrier.
    struct yoke_frame *frame;
};

struct operand {
    void *pointer;
    ur_usm_type_t type; // UNKNOWN for what core did not allocate: mostly pageable host memory.
    struct backend_device *device; // Of device or shared memory, else null.
    size_t row_pitch;              // Meaningful when there are several rows,
    size_t slice_pitch;            // or several slices. Need not be a multiple of the row pitch.
};

struct copy {
    struct operand to;
    struct operand from;
    size_t width; // In bytes.
    size_t height;
    size_t depth;
};

struct fill {
    struct operand to;
    const void *pattern;
    size_t pattern_size; // Divides the width.
    size_t width;
    size_t height;
};

// A prefetch or advice. What a driver cannot follow, it skips.
struct hint {
    struct operand memory;
    size_t size;
    ur_usm_advice_flags_t advice;
    bool is_to_host; // Else a prefetch is to the queue's device.
};

// A client's function, which runs in its turn on some thread of the host, and may take long.
struct host_task {
    ur_exp_host_task_function_t function;
    void *data;
};

struct backend_semaphore;

// A wait for an imported semaphore, or its signal. The value is 0 for a binary one.
struct semaphore_use {
    struct backend_semaphore *semaphore;
    bool is_signal;
    uint64_t value;
};

struct backend_image;

// A place in an image, or else in memory.
struct image_operand {
    struct backend_image *image;
    size_t origin[3];
    struct operand memory; // Both pitches are set, and hold a row and a slice of the copy.
};

// At least one operand is an image.
struct image_copy {
    struct image_operand to;
    struct image_operand from;
    size_t pixel_size;
    size_t region[3];
};

enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_PREFETCH,
    COMMAND_ADVISE,
    COMMAND_HOST_TASK,  // Alone in its submission.
    COMMAND_GRAPH,      // Only for a backend that has made one.
    COMMAND_IMAGE_COPY, // Only for a backend that has made an image.
    COMMAND_SEMAPHORE,  // Only for a backend that has imported one. Alone in its submission.
};

struct command {
    enum command_kind kind;
    union {
        struct launch launch;
        struct copy copy;
        struct fill fill;
        struct hint hint;
        struct host_task host_task;
        struct semaphore_use semaphore;
        struct backend_graph *graph;
        const struct image_copy *image_copy;
    };
};

// Whether the backend takes this fill. Core turns the others into copies.
bool backend_can_fill(struct backend_device *device, const struct fill *fill);

#endif
