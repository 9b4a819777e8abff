// The backend interface: pinning a client's host memory, so that copies need no staging.
// Optional feature pinning: "pins no memory of a client's".
#ifndef YOKE_BACKEND_PINNING_H
#define YOKE_BACKEND_PINNING_H

#include "adapters/backend/memory.h"

extern const bool backend_has_pinning;

struct pin_needs {
    bool for_kernels;  // They must reach it by the host's addresses.
    bool is_read_only; // The device never writes to it, and the host's pages may forbid that.
};

// The block is of host type, and has its pointer. Once pinned, it reaches the backend as host USM.
// UNSUPPORTED_FEATURE leaves it as the pageable memory that it was.
ur_result_t backend_pin(struct backend_context *context, const struct memory_block *block,
                        struct pin_needs needs);
void backend_unpin(struct backend_context *context, const struct memory_block *block);

#endif
