// The bytes of a buffer and its sub-buffers: a copy on each device that uses them, made on first
// use and brought up to date when another device has written. Thread-safe.
#ifndef YOKE_CORE_BUFFER_STORE_H
#define YOKE_CORE_BUFFER_STORE_H

#include "adapters/core/queue.h"

struct replica {
    char *pointer;
    bool is_current;
};

// A client's own buffer, which a store was made from.
struct loan {
    ur_native_handle_t native; // 0 when there is none.
    struct memory_block block;
    bool is_owned;
    bool is_usm; // One of the context's own allocations.
};

struct buffer_store {
    atomic_uint holds;
    ur_context_handle_t context; // Held by the store's holders.
    size_t size;
    char *host_pointer; // The client's, under USE_HOST_POINTER; else null.
    struct loan loan;

    pthread_mutex_t lock; // Guards what follows. Taken before the context's and a lane's.
    struct list mappings;
    struct text views;    // The native handles that went out.
    void *saved_contents; // The first contents, until some device has them.
    struct replica replicas[];
};

// A region that the client has mapped.
struct mapping {
    struct list link;
    void *pointer;
    size_t offset; // In the store.
    size_t size;
    bool is_scratch; // The pointer is from retire_allocate_scratch.
    bool writes_back;
};

void mapping_destroy(ur_context_handle_t context, struct mapping *mapping);

// Reads `contents`, which may be null, before it returns. It keeps and reads `host_pointer` instead
// when that is not null.
ur_result_t buffer_store_create(ur_context_handle_t context, size_t size, const void *contents,
                                void *host_pointer, struct buffer_store **store);
// A store with no replica, or null when memory ran out.
struct buffer_store *buffer_store_create_empty(ur_context_handle_t context, size_t size);
void buffer_store_drop(struct buffer_store *store);

// Sets the pointer, type and device of `operand` to the store's first byte on the queue's device,
// up to date for a command with this order. Moving the bytes from another device blocks.
ur_result_t buffer_store_place(struct buffer_store *store, ur_queue_handle_t queue,
                               const struct order *order, bool will_write, struct operand *operand);

// The same place on a member's device, which never moves, with whatever bytes it has now.
ur_result_t buffer_store_reserve(struct buffer_store *store, uint32_t member,
                                 struct operand *operand);

#endif
