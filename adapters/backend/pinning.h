// The backend interface: pinning a client's host memory, so that copies need no staging.
// Optional feature pinning: "pins no imported memory".
#ifndef YOKE_BACKEND_PINNING_H
#define YOKE_BACKEND_PINNING_H

#include "adapters/backend/memory.h"

// The block is of host type, and has its pointer. Once pinned, it reaches the backend as host USM.
// UNSUPPORTED_FEATURE leaves it as the pageable memory that it was.
ur_result_t backend_pin(struct backend_context *context, const struct memory_block *block);
void backend_unpin(struct backend_context *context, const struct memory_block *block);

#endif
