// A context's allocations, and its cache of freed ones. Thread-safe, under the context's lock.
#ifndef YOKE_CORE_MEMORY_MEMORY_H
#define YOKE_CORE_MEMORY_MEMORY_H

#include "adapters/backend/backend.h"
#include "adapters/core/memory/cache_aging.h"
#include "util/hash_table.h"
#include "util/list.h"
#include "util/range_map.h"

struct lane;

struct memory {
    struct range_map blocks;  // Every block that the backend has given: live, retired or cached.
    struct hash_table starts; // The same, by the pointer that was last handed out.
    struct range_map imports;
    struct range_map reservations; // Of virtual memory.
    struct range_map mappings;

    struct list pools;
    ur_usm_pool_handle_t host_pool; // For host memory that names no pool. No client sees it.
    uint64_t cached_count;          // Counts the blocks that have gone into a cache.
    size_t cached_cost;             // Over all pools; see struct cache_entry.
    size_t retired_cost;
    size_t limit; // On those two together, beyond the pools' thresholds.
    struct cache_aging aging;
    struct list put_off; // Freed beside a neighbour, whose work may still use them.
    uint32_t put_off_count;
};

// The context has its members and its lock. When this fails, it is still finished.
ur_result_t memory_init(ur_context_handle_t context);
// Gives all blocks back, live ones too. No work is pending.
void memory_deinit(ur_context_handle_t context);

// Who may free an allocation.
enum memory_owner {
    MEMORY_OWNER_CLIENT,
    MEMORY_OWNER_BUFFER,
};

struct memory_request {
    ur_usm_type_t type;
    uint32_t member;           // Ignored for host memory, like the next.
    ur_device_handle_t device; // The member's or a sub-device that it serves; null for the first.
    size_t size;
    size_t alignment; // A power of two, or 0.
    enum memory_owner owner;
    ur_usm_pool_handle_t pool; // Null for the default one.
    // An in-order lane, when the memory will be used only after all that the lane has been given.
    const struct lane *lane;
};

ur_result_t memory_allocate(ur_context_handle_t context, const struct memory_request *request,
                            void **pointer);
// Commands that are already enqueued are not disturbed. Beside a neighbour only the driver's own
// free tells when that one's work has ended too.
ur_result_t memory_free(ur_context_handle_t context, void *pointer, enum memory_owner owner);
// Frees a client's memory without waiting. `lane` is null, or an in-order lane whose work so far
// ends after every use of the memory; a request that names the lane may then have it at once.
ur_result_t memory_free_in_order(ur_context_handle_t context, void *pointer,
                                 const struct lane *lane);
// Fails as freeing a client's memory would, and changes nothing.
ur_result_t memory_check_free(ur_context_handle_t context, const void *pointer);

// How much of the device's memory was freed and is still kept, over all contexts.
size_t memory_freed_bytes(ur_device_handle_t device);

// If a backend's `result` says that memory ran out, empties every context's caches and says so. It
// waits for pending work that holds freed memory.
bool memory_make_room(ur_result_t result);

// The type is UNKNOWN, and all else null, for an address in no live allocation.
struct memory_description {
    ur_usm_type_t type;
    void *start;
    size_t size;
    ur_device_handle_t device; // Null for host memory.
    ur_usm_pool_handle_t pool; // Null unless it is one that the client can name.
};

struct memory_description memory_describe(ur_context_handle_t context, const void *address);

// Sets the pointer, type and device of an operand that spans `extent` bytes. Refuses one that is
// freed or passes the end of its allocation; `role` names it in the error.
ur_result_t memory_resolve(ur_context_handle_t context, const void *pointer, size_t extent,
                           const char *role, struct operand *operand);

// The block goes back to the driver when it is freed, as one must whose pages have had advice.
void memory_forbid_reuse(ur_context_handle_t context, const void *address);

#endif
