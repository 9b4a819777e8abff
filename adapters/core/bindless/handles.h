// The bindless handles that a context has given out. They are the driver's own values, so tables
// tell the live ones from the rest. Thread-safe; each function takes the context's lock.
#ifndef YOKE_CORE_BINDLESS_HANDLES_H
#define YOKE_CORE_BINDLESS_HANDLES_H

#include "adapters/core/base/context.h"
#include "adapters/core/schedule/retire.h"
#include "util/hash_table.h"

// Embedded in what a handle stands for.
struct bindless_handle {
    struct hash_entry entry;
    struct retired_item retired; // Without an `end`, another handle's end takes this one along.
};

// Which table holds a handle. Views have two for each device, since drivers number them apart.
#define BINDLESS_MEMORY_TABLE 0
static inline uint32_t bindless_view_table(uint32_t member, bool is_sampled) {
    return 1 + 2 * member + is_sampled;
}

// Makes the context's tables on first use. It must succeed before a handle is added.
ur_result_t bindless_handles_prepare(ur_context_handle_t context);
void bindless_handle_add(ur_context_handle_t context, uint32_t table,
                         struct bindless_handle *handle, uintptr_t value);
// Both give null for a value that is not in the table.
struct bindless_handle *bindless_handle_find(ur_context_handle_t context, uint32_t table,
                                             uintptr_t value);
struct bindless_handle *bindless_handle_take(ur_context_handle_t context, uint32_t table,
                                             uintptr_t value);

// Ends what the client has left. No work is pending, and no other thread uses the context.
void bindless_handles_destroy(ur_context_handle_t context);

#endif
