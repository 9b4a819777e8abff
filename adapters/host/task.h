// A command that has been copied for later, and is cut into units that any threads may run at once.
#ifndef YOKE_HOST_TASK_H
#define YOKE_HOST_TASK_H

#include "adapters/backend/backend.h"
#include "adapters/host/executor/executor.h"

struct task {
    enum command_kind kind;
    size_t units; // Groups, or runs of bytes. A hint has none.
    // Its groups meet at barriers, so they cannot be run to their end one by one.
    bool is_grid;
    union {
        struct executor_launch launch;
        struct copy copy;
        struct fill fill;
        struct host_task host_task;
    };
};

// How much storage the command's arguments or pattern need: a multiple of a pointer's size.
size_t task_storage_size(const struct command *command);

// `storage` is aligned for pointers, and lasts as long as the task.
void task_record(struct task *task, const struct command *command, void *storage);

// Gives the calling thread a stack for kernels, since a program's own may be small. False when
// memory ran out.
bool task_prepare_thread(void);

// OUT_OF_HOST_MEMORY, or OUT_OF_RESOURCES for an item that overflowed its stack.
ur_result_t task_run(const struct task *task, size_t first, size_t count);

#endif
