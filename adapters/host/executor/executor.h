// Compiles portable kernels for this CPU and runs them on the calling thread. It has no threads and
// no queues of its own. A function that fails has recorded why with fail().
#ifndef YOKE_HOST_EXECUTOR_H
#define YOKE_HOST_EXECUTOR_H

#include "adapters/prelude/frame.h"
#include "util/text.h"

#include <stdint.h>
#include <ur_api.h>

#define EXECUTOR_MAX_GROUP_SIZE 1024

// Compiling. Thread-safe.

// Appends all that a binary depends on besides its source and options: the compiler, the CPU and
// the prelude. It starts no process. COMPILER_NOT_AVAILABLE names what to install.
ur_result_t executor_compiler_identity(struct text *identity);

// Puts the host's prelude before `source` and appends the result to `binary`. `options`
// are -D, -U and -I options, one to a string, and end with null. The compiler's words are appended
// to `log`, and a mistake in the source is PROGRAM_BUILD_FAILURE.
ur_result_t executor_compile(const char *source, const char *const *options, struct text *binary,
                             struct text *log);

// Loading. Thread-safe.

// How many bytes the binary at `bytes` says that it has, for a caller that was given no size; 0
// when it is no binary. Reads no further than the first byte that differs from a binary's magic
// text.
size_t executor_binary_size(const void *bytes);

// INVALID_BINARY for what is no binary, is cut short or damaged, or was made for another CPU.
ur_result_t executor_check_binary(const void *bytes, size_t size);

enum executor_kernel_kind {
    EXECUTOR_PLAIN_KERNEL = 1,
    EXECUTOR_GROUP_KERNEL,
    EXECUTOR_GRID_KERNEL,
};

// Part of its module, and never changes.
struct executor_kernel {
    const char *symbol; // With its suffix from frame.h.
    enum executor_kernel_kind kind;
    // The frame is counted, and is the last. A local argument is a 4-byte offset.
    uint32_t parameter_count;
    const uint32_t *parameter_sizes;
    size_t fixed_local_bytes;

    // The executor's own.
    const struct yoke_host_kernel *code;
    bool knows_its_group;
    bool is_in_phases;
    size_t kept_bytes;
};

struct executor_module;

// Checks the binary and loads a copy of it from memory, so no file system has to allow execution.
ur_result_t executor_module_load(const void *bytes, size_t size, struct executor_module **module);
// None of its kernels may be running.
void executor_module_unload(struct executor_module *module);

const struct executor_kernel *executor_module_kernels(const struct executor_module *module,
                                                      size_t *count);
// Null when there is no such symbol. Records no error.
const struct executor_kernel *executor_module_find(const struct executor_module *module,
                                                   const char *symbol);

// Running. Kernels get the default floating-point mode, and the thread keeps its own.

// The caller has checked the arguments against the kernel's table, and that a group has at most
// EXECUTOR_MAX_GROUP_SIZE items. Groups are numbered from 0 with x fastest.
struct executor_launch {
    const struct executor_kernel *kernel;
    // Points to each parameter's value, at any alignment. An entry for the frame is not read.
    void *const *values;
    struct yoke_frame frame; // Its grid_barrier is not used.
    size_t group_size[3];    // Unused dimensions are 1, here and in the counts.
    size_t group_count[3];
    size_t dynamic_local_bytes;
};

// The stacks and local memory of running groups. It grows to the largest launch that it has seen,
// and allocates nothing after that. One thread at a time, and not always the same one.
struct executor_workspace;

ur_result_t executor_workspace_create(struct executor_workspace **workspace);
// Also drops any groups that are still resident.
void executor_workspace_destroy(struct executor_workspace *workspace);

// Runs `count` groups from number `first` to their end, one after another. Other threads may run
// other groups of the launch meanwhile. Here a grid barrier holds only its own group. A plain
// kernel cannot fail, and with no workspace runs on the thread's stack. The others can run out of
// memory, before any group runs, and stop with OUT_OF_RESOURCES when an item reaches a barrier with
// more than YOKE_HOST_ITEM_STACK on its stack.
ur_result_t executor_run(struct executor_workspace *workspace, const struct executor_launch *launch,
                         size_t first, size_t count);

// A cooperative launch. On one thread, for all of a grid, it is:
//
//     TRY(executor_make_resident(workspace, &launch, 0, groups));
//     while (executor_step(workspace)) {}
//     return executor_step_result(workspace);
//
// Threads that share a grid each take some groups, and meet the others between steps.

// Gives `count` groups from number `first` their own stacks and local memory, in place of any that
// were resident, and runs nothing. The launch and its values must last until the groups have ended.
ur_result_t executor_make_resident(struct executor_workspace *workspace,
                                   const struct executor_launch *launch, size_t first,
                                   size_t count);

// Runs each resident group in turn to its next grid barrier or its end. True while any group waits
// at a barrier, which the next step passes. Items and groups that have ended hold up no barrier.
bool executor_step(struct executor_workspace *workspace);
// Whether the resident groups were stopped, as executor_run would have been.
ur_result_t executor_step_result(const struct executor_workspace *workspace);

#endif
