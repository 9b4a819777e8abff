// Host memory that a client has imported. It stays the client's, and is pinned where the driver
// can.
#ifndef YOKE_CORE_MEMORY_PINNING_H
#define YOKE_CORE_MEMORY_PINNING_H

#include "adapters/core/base/context.h"

// With the context's lock taken. Types the operand as host USM if all of it is pinned.
void pinning_resolve(ur_context_handle_t context, size_t extent, struct operand *operand);
// Ends the imports that are left. No work is pending.
void pinning_deinit(ur_context_handle_t context);

#endif
