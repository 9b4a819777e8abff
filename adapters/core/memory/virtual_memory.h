// A context's reserved address ranges, and the physical memory that is mapped into them.
#ifndef YOKE_CORE_MEMORY_VIRTUAL_MEMORY_H
#define YOKE_CORE_MEMORY_VIRTUAL_MEMORY_H

#include "adapters/backend/virtual_memory.h"
#include "adapters/core/memory/memory.h"

// Holds its context. Mappings do not hold it, since drivers keep the memory for them.
struct ur_physical_mem_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    ur_device_handle_t device;
    ur_physical_mem_flags_t flags;
    struct physical_block block;
    bool was_opened; // From a handle.
};

// The minimum for a device of the context, or with a null device for all that have virtual memory.
ur_result_t virtual_granularity(ur_context_handle_t context, ur_device_handle_t device,
                                size_t *bytes);

// Sets the access to a mapping for the device that has its memory, and for its peers in the
// context.
ur_result_t virtual_protect(ur_context_handle_t context, ur_device_handle_t owner,
                            struct range range, enum virtual_access access);

// These two need the context's lock, and leave their result alone for an address in no reservation.
// Mapped memory counts as device USM. An operand may span mappings, but no gap.
void virtual_describe(ur_context_handle_t context, const void *address,
                      struct memory_description *description);
ur_result_t virtual_resolve(ur_context_handle_t context, size_t extent, const char *role,
                            enum virtual_access needed, struct operand *operand);

// For commands that were recorded, since mappings may have changed since then: refuses a copy or a
// fill that lacks its access now. Without reservations there is nothing to refuse.
bool virtual_has_reservations(ur_context_handle_t context);
ur_result_t virtual_check_commands(ur_context_handle_t context, const struct command *commands,
                                   size_t count);

// Ends the mappings and reservations that are left. No work is pending.
void virtual_deinit(ur_context_handle_t context);

#endif
