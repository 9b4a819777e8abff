// A kernel's arguments as the client sets them, and the copy that one launch takes. Thread-safe.
#ifndef YOKE_CORE_ARGUMENTS_H
#define YOKE_CORE_ARGUMENTS_H

#include "adapters/core/backend.h"
#include "util/spin_lock.h"

#define ARGUMENT_COUNT_LIMIT 512
#define ARGUMENT_BYTES_LIMIT 4096
#define ARGUMENT_ALIGNMENT 16

static inline size_t argument_value_size(struct argument argument) {
    return argument.kind == ARGUMENT_LOCAL ? sizeof(uint32_t) : argument.size;
}

struct argument_slot {
    struct argument argument;
    uint16_t offset; // Of its value in the storage.
    uint16_t capacity;
    bool is_buffer; // The value is a held ur_mem_handle_t.
    bool is_written;
};

// What a kernel takes, as far as is known. A portable kernel's frame is left out.
struct signature {
    const char *name;
    uint32_t count; // Or PARAMETER_COUNT_UNKNOWN.
    const uint32_t *sizes;
    size_t byte_limit;
    bool takes_scratch; // A local argument just past the last is scratch memory.
};

struct arguments {
    struct signature signature;
    struct spin_lock lock; // Guards what follows.
    struct argument_slot *slots;
    uint32_t slot_count;
    char *storage;
    size_t storage_size;
    size_t scratch_bytes;
};

void arguments_finish(struct arguments *arguments);
// Starts `copy` with the values that `arguments` has now. The caller finishes it, also on failure.
ur_result_t arguments_copy(struct arguments *arguments, struct arguments *copy);

ur_result_t arguments_set_value(struct arguments *arguments, uint32_t index,
                                enum argument_kind kind, const void *value, size_t size);
ur_result_t arguments_set_local(struct arguments *arguments, uint32_t index, size_t size);
ur_result_t arguments_set_buffer(struct arguments *arguments, uint32_t index,
                                 ur_mem_handle_t buffer, bool is_written);

struct bound_buffer {
    ur_mem_handle_t buffer; // Held.
    uint32_t index;
    bool is_written;
};

// Sized for the limits, and only touched as far as it is used. It has room for a frame, and for the
// backend's spare value.
struct bound_arguments {
    uint32_t count;
    uint32_t buffer_count;
    size_t local_bytes;
    struct argument arguments[ARGUMENT_COUNT_LIMIT + 1];
    void *values[ARGUMENT_COUNT_LIMIT + 2];
    struct bound_buffer buffers[ARGUMENT_COUNT_LIMIT];
    _Alignas(ARGUMENT_ALIGNMENT) char storage[ARGUMENT_BYTES_LIMIT +
                                              ARGUMENT_COUNT_LIMIT * ARGUMENT_ALIGNMENT];
};

// Copies the arguments, and lays the local ones out after `scratch_bytes`. The caller drops the
// buffers, also on failure, and puts their addresses in their values' places.
ur_result_t arguments_bind(struct arguments *arguments, size_t scratch_bytes,
                           struct bound_arguments *bound);

#endif
