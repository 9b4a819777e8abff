// A driver may read a copy's pageable source during the call, before a host task has written it.
#ifndef YOKE_BACKEND_PAGEABLE_COPIES_H
#define YOKE_BACKEND_PAGEABLE_COPIES_H

#include "adapters/backend/command.h"
#include "adapters/backend/queue.h"
#include "util/error.h"

static inline bool reads_pageable_memory(const struct command *command) {
    if (command->kind == COMMAND_IMAGE_COPY) {
        const struct image_copy *copy = command->image_copy;
        return !copy->from.image && copy->from.memory.type == UR_USM_TYPE_UNKNOWN;
    }
    return command->kind == COMMAND_COPY && command->copy.from.type == UR_USM_TYPE_UNKNOWN;
}

// Waits for all that the submission follows, if it has such a copy. Call it without the queue's
// lock.
static inline ur_result_t wait_before_pageable_copies(struct backend_queue *queue,
                                                      const struct submission *submission) {
    bool may_read_early = false;
    for (size_t i = 0; i < submission->command_count; i++) {
        may_read_early |= reads_pageable_memory(&submission->commands[i]);
    }
    for (uint32_t i = 0; may_read_early && i < submission->wait_count; i++) {
        TRY(backend_event_wait(submission->waits[i]));
    }
    return may_read_early ? backend_queue_finish(queue) : UR_RESULT_SUCCESS;
}

#endif
