// Buffers and sub-buffers: a window on a store. Thread-safe.
#ifndef YOKE_CORE_STORAGE_BUFFER_H
#define YOKE_CORE_STORAGE_BUFFER_H

#include "adapters/core/storage/buffer_store.h"

// The store goes with the client's last reference. A kernel that has the buffer as an argument
// holds only this record, so a cached kernel keeps no memory alive.
struct ur_mem_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    struct buffer_store *store; // Null for an image,
    struct image_store *image;  // which has this instead.
    ur_mem_flags_t flags;
    bool is_sub_buffer;
    size_t origin;
    size_t size;
};

// A handle that holds the context and has no store yet, or null when memory ran out.
ur_mem_handle_t buffer_create_blank(ur_context_handle_t context);
void buffer_drop(ur_mem_handle_t buffer);

// INVALID_MEM_OBJECT for an image.
static inline ur_result_t buffer_check(ur_mem_handle_t buffer) {
    return buffer->store ? UR_RESULT_SUCCESS
                         : fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is an image, not a buffer",
                                (void *)buffer);
}

#endif
