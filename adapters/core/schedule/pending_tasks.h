// The host tasks that have yet to end, on any queue, and the graphs and copies that write pageable
// memory. A driver may read a copy's pageable source during the call, before those have written it,
// or a kernel has on a GPU with system USM. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_PENDING_TASKS_H
#define YOKE_CORE_SCHEDULE_PENDING_TASKS_H

#include "adapters/core/base/context.h"
#include "adapters/core/schedule/lane.h"
#include "adapters/core/schedule/retire.h"

// Puts in the task's place one that runs it, and is pending until then.
ur_result_t pending_tasks_add(const struct lane *lane, struct host_task *task);
// For a lane whose work has ended: forgets the tasks that a failure has kept from running.
void pending_tasks_forget(const struct lane *lane);

// Such a graph counts from its making until its last run has ended.
void pending_tasks_add_graph(void);
void pending_tasks_remove_graph(void);

// A copy to pageable memory on a device that writes it late. It counts from before its submission,
// after which the caller retires the item. Null when memory has run out.
struct retired_item *pending_tasks_add_copy(void);

bool writes_pageable(struct backend_context *context, const struct command *commands, size_t count);
bool reads_pageable(struct backend_context *context, const struct command *commands, size_t count);

// Whether the commands must be kept from the driver until all that they follow has ended.
bool pending_tasks_may_write_source(ur_context_handle_t context, const struct command *commands,
                                    size_t count);

#endif
