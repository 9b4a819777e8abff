// The bytes of a buffer and its sub-buffers: a replica on each device that uses them, made on first
// use. Claims keep each part up to date. Thread-safe.
#ifndef YOKE_CORE_STORAGE_BUFFER_STORE_H
#define YOKE_CORE_STORAGE_BUFFER_STORE_H

#include "adapters/core/memory/memory.h"
#include "adapters/core/storage/claim.h"
#include "util/mutex.h"

// A client's own buffer, which a store was made from.
struct imported_buffer {
    ur_native_handle_t native; // 0 when there is none.
    struct memory_block block;
    bool is_owned;
    bool is_usm; // One of the context's own allocations.
};

// A native handle that went out, for a part of a replica.
struct exported_buffer {
    void *pointer;
    size_t size;
    ur_native_handle_t native;
};

struct buffer_store {
    atomic_uint holds;
    ur_context_handle_t context; // Held by the store's holders.
    size_t size;
    char *host_pointer; // The client's, under USE_HOST_POINTER; else null.
    struct imported_buffer imported;
    struct replica_set replicas;
    // Until some device has them: the host pointer, or a copy that the store owns.
    _Atomic(void *) first_contents;

    struct mutex lock; // Guards the next group.
    struct list mappings;
    struct ARRAY_OF(struct exported_buffer) exports;
    bool is_uploading;    // A thread is giving its device the first contents,
    pthread_cond_t ready; // and signals this afterwards.

    _Atomic(char *) pointers[]; // Each member's replica. Null until it is made, and then fixed.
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
// The last drop of an imported one waits for the context's work.
void buffer_store_drop(struct buffer_store *store);

// Sets the pointer, type and device of `operand` to the store's first byte on a member's device.
// The first call of all waits for the first contents to be copied there, apart from all queues.
ur_result_t buffer_store_locate(struct buffer_store *store, uint32_t member,
                                struct operand *operand);

// Whether a client's block can be the replica of every device.
bool block_serves_all_members(ur_context_handle_t context, const struct memory_block *block);

// What a command that touches these bytes has to claim.
struct replica_use buffer_store_use(struct buffer_store *store, struct span span, bool writes);

#endif
