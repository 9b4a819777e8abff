// The USM allocations that the client has made, and the latest that it has freed. Thread-safe;
// threads that only search do not slow each other.
#ifndef YOKE_LAYERS_VALIDATION_ALLOCATIONS_H
#define YOKE_LAYERS_VALIDATION_ALLOCATIONS_H

#include "layers/validation/objects.h"
#include "util/range_map.h"

enum allocation_state {
    ALLOCATION_LIVE,
    ALLOCATION_QUARANTINED, // The client has freed it, and the adapter has not been told.
    ALLOCATION_RETURNED,    // To the adapter, so its addresses may be anything by now.
    ALLOCATION_LOST,        // Never freed, and its addresses have gone to another.
};

// Functions take and give copies.
struct allocation {
    struct range range;
    enum allocation_state state;
    ur_usm_type_t type;
    bool is_registered;       // The client's own memory, which it has made host USM.
    bool is_shared;           // It has a handle, by which any context may open it at this address.
    const char *foreign_kind; // Null, or its name if a function other than urUSMFree ends it.
    uint32_t entries;         // Of such memory: how often that function is yet to be called.
    bool can_be_quarantined;
    bool was_warned_of;
    bool is_kept; // Until exit, on purpose.
    struct object *context;
    uint32_t context_generation;
    const struct site *made;
    const struct site *freed;
};

// Replaces whatever it overlaps. False when there is no memory for a record.
bool allocations_add(const struct allocation *allocation);
// Drops the records of addresses that now serve something else.
void allocations_forget(struct range range);

// Leaves out a live allocation whose context has ended, which took the memory with it.
bool allocations_find(const void *pointer, struct allocation *found);

// Changes the allocation that starts at `start`, if it is in the state `from`.
bool allocations_move(const void *start, enum allocation_state from, enum allocation_state to,
                      const struct site *freed);
// True only the first time for each allocation.
bool allocations_mark_warned(const void *pointer);
void allocations_keep(const void *pointer);
// Its free then reaches the adapter at once, which ends its handles.
void allocations_share(const void *pointer);
// Counts an entry more or less of the foreign memory that holds the address. It is returned while
// it has none. False when there is no such memory.
bool allocations_count_entry(const void *pointer, int change, const struct site *freed);

// Which quarantined allocations to return: all that any member matches.
struct eviction {
    size_t byte_limit; // The oldest, while there are more bytes than this, or too many records.
    const struct object *context;
    const void *pointer;
};

// Gives them to the adapter, and tells whether there were any.
bool allocations_evict(struct eviction eviction);

// Visits those that were never freed. `visit` calls nothing of this file.
void allocations_visit_leaks(void (*visit)(const struct allocation *allocation, void *data),
                             void *data);
void allocations_clear(void);

#endif
