// A context's allocations, and its cache of freed ones. Thread-safe, under the context's lock.
#ifndef YOKE_CORE_MEMORY_MEMORY_H
#define YOKE_CORE_MEMORY_MEMORY_H

#include "adapters/core/base/context.h"

// Sets the context's memory, which is to be destroyed also after a failure, unless it is null.
ur_result_t memory_create(ur_context_handle_t context);
// Gives all blocks back, live ones too. No work is pending.
void memory_destroy(ur_context_handle_t context);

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
// The result of `call`, which is made a second time if room was made for it.
#define MAKING_ROOM(call)                                                                          \
    __extension__({                                                                                \
        ur_result_t first_ = (call);                                                               \
        memory_make_room(first_) ? (call) : first_;                                                \
    })

// The type is UNKNOWN, and all else null, for an address in no live allocation.
struct memory_description {
    ur_usm_type_t type;
    void *start;
    size_t size;
    ur_device_handle_t device; // Null for host memory.
    ur_usm_pool_handle_t pool; // Null unless it is one that the client can name.
};

struct memory_description memory_describe(ur_context_handle_t context, const void *address);
// The same, and also for memory that the client got from the driver.
struct memory_description memory_describe_any(ur_context_handle_t context, const void *address);

// Sets the pointer, type and device of an operand that spans `extent` bytes. Refuses one that is
// freed or passes the end of its allocation; `role` names it in the error.
ur_result_t memory_resolve(ur_context_handle_t context, const void *pointer, size_t extent,
                           const char *role, struct operand *operand);

// As memory_resolve, for memory that will be written: it also refuses a read-only mapping.
ur_result_t memory_resolve_destination(ur_context_handle_t context, const void *pointer,
                                       size_t extent, struct operand *operand);

// The block goes back to the driver when it is freed, as one must whose pages have had advice.
void memory_forbid_reuse(ur_context_handle_t context, const void *address);

#endif
