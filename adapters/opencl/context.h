// A context: one cl_context over all its devices, made when one of them is first used. Thread-safe.
#ifndef YOKE_OPENCL_CONTEXT_H
#define YOKE_OPENCL_CONTEXT_H

#include "adapters/opencl/device.h"
#include "util/array.h"
#include "util/list.h"
#include "util/mutex.h"

#include <pthread.h>

// The built-in kernels move a rectangle in widths of 1, 4 and 16 bytes. Each width has a kernel for
// each mix of pointers and buffers: NVIDIA takes no buffer for a parameter that has had a pointer.
#define RECTANGLE_WIDTH_COUNT 3
#define RECTANGLE_KERNEL_COUNT (4 * RECTANGLE_WIDTH_COUNT)

// What a context keeps for one of its devices.
struct context_member {
    struct backend_device *device;
    // A little SVM that every kernel may reach. A kernel's list of SVM cannot be set to empty, so
    // without this there would be no way to take the last slab off it.
    void *filler;
    struct mutex rectangle_lock; // Guards these kernels and their arguments.
    cl_kernel rectangle_kernels[RECTANGLE_KERNEL_COUNT];
};

// A driver's queue that no UR queue has at present. See queue_handle.h.
struct idle_handle {
    const struct backend_device *device;
    cl_command_queue_properties properties;
    ur_queue_flags_t priority;
    cl_command_queue handle;
};

struct backend_context {
    const struct opencl_platform *platform;
    struct mutex open_lock;
    _Atomic(cl_context) handle;   // Null until opencl_context_open.
    atomic_bool is_exposed;       // A client has some object of it, and so can get the handle.
    _Atomic(void *) buffer_table; // What each cl_mem starts with; null until that is needed.
    // By addressing mode, filter and normalization; made on first use, under the same lock.
    cl_sampler samplers[(UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT + 1) * 4];

    // Rises whenever the driver's set of allocations changes. What a kernel was told about memory
    // in an earlier generation is stale, even where the address is the same.
    atomic_uint_fast64_t generation;

    // NVIDIA's driver corrupts its state when SVM comes or goes while another thread enqueues. On
    // such a GPU submitters share this lock, inside their queue's, and those changes take it alone.
    pthread_rwlock_t svm_lock;
    bool needs_svm_lock;

    struct mutex slab_lock; // Taken last of all locks.
    struct list slabs;

    struct mutex queue_lock; // Guards both lists. Taken before any queue's own lock.
    struct list queues;
    struct list retired_slabs; // Empty, but known to kernels that may still run.
    atomic_bool has_retired_slabs;

    struct mutex idle_lock; // No other lock is taken under it.
    struct ARRAY_OF(struct idle_handle) idle_handles;

    uint32_t member_count;
    struct context_member members[];
};

ur_result_t opencl_context_open(struct backend_context *context);

struct context_member *opencl_context_member(struct backend_context *context,
                                             const struct backend_device *device);

#endif
