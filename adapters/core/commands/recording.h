// What one enqueue function would have submitted, kept to be submitted later. The function is given
// a queue that has no lane and points at the recording, so it checks and plans as it always does.
// One thread at a time.
#ifndef YOKE_CORE_COMMANDS_RECORDING_H
#define YOKE_CORE_COMMANDS_RECORDING_H

#include "adapters/core/schedule/queue.h"

// Starts as {0}, and owns all that its commands point to but the client's USM and kernels.
struct recording {
    struct text commands;        // Of struct command.
    struct text buffers;         // Retained.
    struct text uses;            // Of them: what a run has to claim.
    struct text blocks;          // Pointers to argument values and patterns.
    void *scratch;               // From retire_allocate_scratch, or null.
    struct arguments *arguments; // What a launch takes in place of its kernel's. Borrowed.
};

// Work that was submitted from the recording is not disturbed.
void recording_deinit(struct recording *recording, ur_context_handle_t context);

ur_result_t recording_add_commands(struct recording *recording, const struct command *commands,
                                   size_t count);

ur_result_t recording_add_buffer(struct recording *recording, ur_mem_handle_t buffer);

#endif
