// Host memory that a client has imported or registered. It stays the client's, and is pinned where
// the driver can.
#ifndef YOKE_CORE_MEMORY_PINNING_H
#define YOKE_CORE_MEMORY_PINNING_H

#include "adapters/core/base/context.h"
#include "adapters/core/memory/memory.h"

// With the context's lock taken. Types the operand as host USM if all of it is pinned.
void pinning_resolve(ur_context_handle_t context, size_t extent, struct operand *operand);
// With the context's lock taken. Does nothing unless the address is in registered memory.
void pinning_describe(ur_context_handle_t context, const void *address,
                      struct memory_description *description);
bool pinning_can_register(const struct device_facts *device);
// Ends the imports that are left. No work is pending.
void pinning_deinit(ur_context_handle_t context);

#endif
