// The geometry of copies, and their way to a queue.
#ifndef YOKE_CORE_MEMORY_COPY_H
#define YOKE_CORE_MEMORY_COPY_H

#include "adapters/core/schedule/queue.h"

// The bytes from the first that a copy touches in `operand` to the last, or SIZE_MAX on overflow.
size_t copy_extent(const struct copy *copy, const struct operand *operand);

// As memory_resolve, for memory that will be written: it also refuses a read-only mapping.
ur_result_t memory_resolve_destination(ur_context_handle_t context, const void *pointer,
                                       size_t extent, struct operand *operand);

// Checks an operand against the context's allocations, and completes it.
ur_result_t copy_resolve(ur_context_handle_t context, struct copy *copy, struct operand *operand,
                         const void *pointer);

ur_result_t copy_submit(ur_queue_handle_t queue, const struct order *order, struct copy copy);

#endif
