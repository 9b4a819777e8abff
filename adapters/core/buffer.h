// Buffers and sub-buffers: a window on a store. Thread-safe.
#ifndef YOKE_CORE_BUFFER_H
#define YOKE_CORE_BUFFER_H

#include "adapters/core/buffer_store.h"

// The store goes with the client's last reference. A kernel that has the buffer as an argument
// holds only this record, so a cached kernel keeps no memory alive.
struct ur_mem_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    struct buffer_store *store;
    ur_mem_flags_t flags;
    bool is_sub_buffer;
    size_t origin;
    size_t size;
};

void buffer_drop(ur_mem_handle_t buffer);

// The part of a buffer that a command uses.
struct buffer_access {
    size_t offset;
    size_t extent;
    bool writes;
};

// Checks the access, and points `operand` at its first byte on the queue's device.
ur_result_t buffer_resolve(ur_mem_handle_t buffer, ur_queue_handle_t queue,
                           const struct order *order, struct buffer_access access,
                           struct operand *operand);

#endif
