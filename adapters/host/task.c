#include "adapters/host/task.h"

#include "adapters/host/module.h"
#include "adapters/host/transfer.h"
#include "util/error.h"
#include "util/numbers.h"

#include <pthread.h>
#include <string.h>

// Less than this is not worth another thread's while.
#define TRANSFER_UNIT ((size_t)128 << 10)

// The frame is the last parameter, and travels in the launch.
static uint32_t value_count(const struct executor_kernel *kernel) {
    return kernel->parameter_count - 1;
}

size_t task_storage_size(const struct command *command) {
    size_t size = 0;
    if (command->kind == COMMAND_FILL) {
        size = command->fill.pattern_size;
    } else if (command->kind == COMMAND_LAUNCH) {
        const struct executor_kernel *kernel = function_kernel(command->launch.function);
        for (uint32_t i = 0; i < value_count(kernel); i++) {
            size += sizeof(void *) + kernel->parameter_sizes[i];
        }
    }
    return align_up(size, sizeof(void *));
}

static void record_launch(struct task *task, const struct launch *launch, void **values) {
    const struct executor_kernel *kernel = function_kernel(launch->function);
    char *bytes = (char *)(values + value_count(kernel));
    for (uint32_t i = 0; i < value_count(kernel); i++) {
        values[i] = memcpy(bytes, launch->values[i], kernel->parameter_sizes[i]);
        bytes += kernel->parameter_sizes[i];
    }
    task->launch.kernel = kernel;
    task->launch.values = values;
    task->launch.frame = *launch->frame;
    memcpy(task->launch.group_size, launch->group_size, sizeof(launch->group_size));
    memcpy(task->launch.group_count, launch->group_count, sizeof(launch->group_count));
    task->launch.dynamic_local_bytes = launch->local_bytes;
    task->units = launch->group_count[0] * launch->group_count[1] * launch->group_count[2];
    task->is_grid = launch->cooperative && kernel->kind == EXECUTOR_GRID_KERNEL && task->units > 1;
}

static size_t transfer_size(const struct task *task) {
    return task->kind == COMMAND_COPY ? task->copy.width * task->copy.height * task->copy.depth
                                      : task->fill.width * task->fill.height;
}

void task_record(struct task *task, const struct command *command, void *storage) {
    task->kind = command->kind;
    task->is_grid = false;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        record_launch(task, &command->launch, storage);
        break;
    case COMMAND_COPY:
        task->copy = command->copy;
        task->units = divide_up(transfer_size(task), TRANSFER_UNIT);
        break;
    case COMMAND_FILL:
        task->fill = command->fill;
        task->fill.pattern = memcpy(storage, command->fill.pattern, command->fill.pattern_size);
        task->units = divide_up(transfer_size(task), TRANSFER_UNIT);
        break;
    case COMMAND_HOST_TASK:
        task->host_task = command->host_task;
        task->units = 1;
        break;
    case COMMAND_IMAGE_COPY: // Nor any image.
    case COMMAND_SEMAPHORE:
    case COMMAND_PREFETCH:
    case COMMAND_ADVISE:
    case COMMAND_GRAPH:
        task->units = 0;
        break;
    }
}

// Any thread may run groups while it waits, so a workspace ends with its thread.
static pthread_key_t workspace_key;
static int workspace_key_error;

static void destroy_workspace(void *workspace) {
    executor_workspace_destroy(workspace);
}

static void create_workspace_key(void) {
    workspace_key_error = pthread_key_create(&workspace_key, destroy_workspace);
}

// Gives null on failure.
static ur_result_t find_thread_workspace(struct executor_workspace **workspace) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_workspace_key);
    *workspace = workspace_key_error ? NULL : pthread_getspecific(workspace_key);
    if (workspace_key_error) {
        return fail_out_of_memory();
    }
    if (!*workspace) {
        TRY(executor_workspace_create(workspace));
        if (pthread_setspecific(workspace_key, *workspace) != 0) {
            executor_workspace_destroy(*workspace);
            *workspace = NULL;
            return fail_out_of_memory();
        }
    }
    return UR_RESULT_SUCCESS;
}

bool task_prepare_thread(void) {
    struct executor_workspace *workspace;
    return find_thread_workspace(&workspace) == UR_RESULT_SUCCESS;
}

ur_result_t task_run(const struct task *task, size_t first, size_t count) {
    if (task->kind == COMMAND_LAUNCH) {
        struct executor_workspace *workspace;
        ur_result_t result = find_thread_workspace(&workspace);
        // Without one, a plain kernel still has the stack of a worker.
        return workspace || task->launch.kernel->kind == EXECUTOR_PLAIN_KERNEL
                   ? executor_run(workspace, &task->launch, first, count)
                   : result;
    }
    if (task->kind == COMMAND_HOST_TASK) {
        task->host_task.function(task->host_task.data);
        return UR_RESULT_SUCCESS;
    }
    size_t begin = first * TRANSFER_UNIT;
    size_t end = size_min((first + count) * TRANSFER_UNIT, transfer_size(task));
    if (task->kind == COMMAND_COPY) {
        transfer_copy(&task->copy, begin, end);
    } else {
        transfer_fill(&task->fill, begin, end);
    }
    return UR_RESULT_SUCCESS;
}
