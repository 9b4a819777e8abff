// Device memory that the cache does not own: opened from another process, exportable, or mapped
// from another API. While it is entered in its context it is device USM to copies and queries.
// Thread-safe.
#ifndef YOKE_CORE_MEMORY_FOREIGN_MEMORY_H
#define YOKE_CORE_MEMORY_FOREIGN_MEMORY_H

#include "adapters/core/memory/memory.h"
#include "adapters/core/schedule/retire.h"
#include "util/range_map.h"

struct foreign_memory;

// One static object for each way of getting such memory.
struct foreign_kind {
    const char *name;       // For errors: "exportable memory".
    const char *ended_with; // The function of the API that ends it.
    // Gives the memory back and frees the record, once no work uses it. No lock is taken.
    void (*end)(ur_context_handle_t context, struct foreign_memory *memory);
    bool leaves_without_waiting; // The driver keeps it from any other use until its end.
};

// Embedded in the record of whoever got the memory, who sets the first three members.
struct foreign_memory {
    struct range range;
    ur_device_handle_t device;
    const struct foreign_kind *kind;
    uint32_t entries;
    struct retired_item retired;
};

// Takes the record over, and ends it on failure. A driver may give the same range twice: the later
// record then ends at once, and the earlier is entered once more.
ur_result_t foreign_memory_enter(ur_context_handle_t context, struct foreign_memory *memory);
// The record of that kind which starts at the pointer, or INVALID_VALUE. It lasts until it leaves.
ur_result_t foreign_memory_find(ur_context_handle_t context, const void *pointer,
                                const struct foreign_kind *kind, struct foreign_memory **memory);
// Fails as the last does. Waits for the context's work, and ends the record; after a wait that has
// failed, the record stays.
ur_result_t foreign_memory_leave(ur_context_handle_t context, const void *pointer,
                                 const struct foreign_kind *kind);

// For this folder. With the context's lock: the record that holds the address, or null.
struct foreign_memory *foreign_memory_at(ur_context_handle_t context, const void *address);
// Ends the records that are left. No work is pending.
void foreign_memory_deinit(ur_context_handle_t context);

#endif
