#include "adapters/core/schedule/pending_tasks.h"

#include "adapters/backend/native.h"
#include "util/error.h"
#include "util/mutex.h"

#include <stdlib.h>

// The driver gets a number, since it may still call a task of a lost device after its lane's end.
struct pending_task {
    struct list link;
    uintptr_t number;
    const struct lane *lane;
    struct host_task task;
};

static struct mutex lock;                                   // Guards the next two.
static struct list unstarted = LIST_INITIALIZER(unstarted); // Oldest first.
static uintptr_t last_number;
static atomic_size_t pending_count; // Of all lanes, since a wait list may lead to any.

// Has no function when the task has been forgotten.
static struct host_task take(uintptr_t number) {
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &unstarted) {
        struct pending_task *pending = CONTAINER_OF(link, struct pending_task, link);
        if (pending->number == number) {
            struct host_task task = pending->task;
            list_remove(link);
            free(pending);
            return task;
        }
    }
    return (struct host_task){0};
}

static void run(void *number) {
    struct host_task task = take((uintptr_t)number);
    if (task.function) {
        task.function(task.data);
        pending_count--;
    }
}

ur_result_t pending_tasks_add(const struct lane *lane, struct host_task *task) {
    struct pending_task *pending = malloc(sizeof *pending);
    if (!pending) {
        return fail_out_of_memory();
    }
    SCOPED_LOCK(&lock);
    *pending = (struct pending_task){.number = ++last_number, .lane = lane, .task = *task};
    list_append(&unstarted, &pending->link);
    pending_count++;
    *task = (struct host_task){run, (void *)pending->number};
    return UR_RESULT_SUCCESS;
}

void pending_tasks_forget(const struct lane *lane) {
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &unstarted) {
        struct pending_task *pending = CONTAINER_OF(link, struct pending_task, link);
        if (pending->lane == lane) {
            list_remove(link);
            free(pending);
            pending_count--;
        }
    }
}

// Null unless the command copies from memory.
static const struct operand *source_of(const struct command *command) {
    if (command->kind == COMMAND_IMAGE_COPY && !command->image_copy->from.image) {
        return &command->image_copy->from.memory;
    }
    return command->kind == COMMAND_COPY ? &command->copy.from : NULL;
}

void pending_tasks_add_graph(void) {
    pending_count++;
}

void pending_tasks_remove_graph(void) {
    pending_count--;
}

static void end_copy(ur_context_handle_t context, struct retired_item *copy) {
    (void)context;
    pending_count--;
    free(copy);
}

struct retired_item *pending_tasks_add_copy(void) {
    struct retired_item *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = (struct retired_item){.is_quick = true, .end = end_copy};
        pending_count++;
    }
    return copy;
}

// Memory that core does not know may be another library's.
static bool is_pageable(struct backend_context *context, const struct operand *operand) {
    return operand->type == UR_USM_TYPE_UNKNOWN &&
           !backend_find_allocation(context, operand->pointer, &(struct memory_block){0});
}

bool writes_pageable(struct backend_context *context, const struct command *commands,
                     size_t count) {
    for (const struct command *command = commands; command < commands + count; command++) {
        if (command->kind == COMMAND_COPY
                ? is_pageable(context, &command->copy.to)
                : command->kind == COMMAND_IMAGE_COPY && !command->image_copy->to.image &&
                      is_pageable(context, &command->image_copy->to.memory)) {
            return true;
        }
    }
    return false;
}

bool reads_pageable(struct backend_context *context, const struct command *commands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct operand *source = source_of(&commands[i]);
        if (source && is_pageable(context, source)) {
            return true;
        }
    }
    return false;
}

bool pending_tasks_may_write_source(ur_context_handle_t context, const struct command *commands,
                                    size_t count) {
    return (pending_count > 0 || context->has_gpu_with_system_usm) &&
           reads_pageable(context->backend, commands, count);
}
