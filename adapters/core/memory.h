// A context's allocations, and its cache of freed ones. Thread-safe, under the context's lock.
#ifndef YOKE_CORE_MEMORY_H
#define YOKE_CORE_MEMORY_H

#include "adapters/core/backend.h"
#include "adapters/core/memory_cache.h"
#include "util/range_map.h"

struct memory {
    struct range_map blocks; // Every block that the backend has given: live, retired or cached.
    struct memory_cache cache;
    size_t retired_bytes;
    size_t limit; // On retired and cached bytes together.
};

void memory_init(struct memory *memory);
// Gives all blocks back, live ones too. No work is pending.
void memory_finish(ur_context_handle_t context);

// Who may free an allocation.
enum memory_owner {
    MEMORY_OWNER_CLIENT,
    MEMORY_OWNER_BUFFER,
};

struct memory_request {
    ur_usm_type_t type;
    uint32_t member; // Ignored for host memory.
    size_t size;
    size_t alignment; // A power of two, or 0.
    enum memory_owner owner;
};

ur_result_t memory_allocate(ur_context_handle_t context, const struct memory_request *request,
                            void **pointer);
// Commands that are already enqueued are not disturbed.
ur_result_t memory_free(ur_context_handle_t context, void *pointer, enum memory_owner owner);

// The type is UNKNOWN, and all else null, for an address in no live allocation.
struct memory_description {
    ur_usm_type_t type;
    void *start;
    size_t size;
    ur_device_handle_t device; // Null for host memory.
};

struct memory_description memory_describe(ur_context_handle_t context, const void *address);

// Sets the pointer, type and device of an operand that spans `extent` bytes. Refuses one that is
// freed or passes the end of its allocation; `role` names it in the error.
ur_result_t memory_resolve(ur_context_handle_t context, const void *pointer, size_t extent,
                           const char *role, struct operand *operand);

// Advice sticks to pages, so an allocation that had any is not reused.
void memory_note_advice(ur_context_handle_t context, const void *address);

#endif
