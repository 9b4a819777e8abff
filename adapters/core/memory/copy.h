// The geometry of copies. Thread-safe.
#ifndef YOKE_CORE_MEMORY_COPY_H
#define YOKE_CORE_MEMORY_COPY_H

#include "adapters/core/memory/memory.h"

// The bytes from the first that a copy touches in `operand` to the last, or SIZE_MAX on overflow.
size_t copy_extent(const struct copy *copy, const struct operand *operand);

// Checks an operand against the context's allocations, and completes it.
ur_result_t copy_resolve(ur_context_handle_t context, struct copy *copy, struct operand *operand,
                         const void *pointer);

// Makes the command for a copy, and gives the count of commands: 0 when there is nothing to do.
size_t copy_command(const struct copy *given, struct command *command);

// Copies on a member's device, apart from all queues, and waits for the copy.
ur_result_t copy_now(ur_context_handle_t context, uint32_t member, const struct copy *copy);

#endif
