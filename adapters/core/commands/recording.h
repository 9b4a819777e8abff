// What one enqueue function would have submitted, kept to be submitted later. One thread at a time.
#ifndef YOKE_CORE_COMMANDS_RECORDING_H
#define YOKE_CORE_COMMANDS_RECORDING_H

#include "adapters/core/storage/claim.h"

struct commands ARRAY_OF(struct command);

// Starts as {0}, and owns all that its commands point to but the client's USM.
struct recording {
    struct commands commands;
    struct ARRAY_OF(ur_mem_handle_t) buffers; // Retained.
    struct replica_uses uses;                 // Of them: what a run has to claim.
    struct ARRAY_OF(void *) blocks;           // Argument values and patterns.
    void *scratch;                            // From retire_allocate_scratch, or null.
    ur_kernel_handle_t kernel;                // Held, or null: the one that it launches.
    ur_program_handle_t program;              // The same for one whose variable it copies.
};

// Work that was submitted from the recording is not disturbed.
void recording_deinit(struct recording *recording, ur_context_handle_t context);

// UNSUPPORTED_FEATURE for a kind of command that cannot be kept.
ur_result_t recording_add_commands(struct recording *recording, const struct command *commands,
                                   size_t count);

ur_result_t recording_add_buffer(struct recording *recording, ur_mem_handle_t buffer);
// Each at most once.
void recording_hold_kernel(struct recording *recording, ur_kernel_handle_t kernel);
void recording_hold_program(struct recording *recording, ur_program_handle_t program);

#endif
