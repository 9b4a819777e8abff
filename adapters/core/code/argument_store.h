// A kernel's arguments as the client sets them, and the copy that one launch takes. Thread-safe.
#ifndef YOKE_CORE_CODE_ARGUMENT_STORE_H
#define YOKE_CORE_CODE_ARGUMENT_STORE_H

#include "adapters/backend/backend.h"
#include "util/mutex.h"

#define ARGUMENT_COUNT_LIMIT 512
#define ARGUMENT_BYTES_LIMIT 4096
#define ARGUMENT_ALIGNMENT 16

static inline size_t argument_value_size(struct argument argument) {
    return argument.kind == ARGUMENT_LOCAL ? sizeof(uint32_t) : argument.size;
}

// A value of up to 8 bytes is one atomic word, set and read with no lock: locked instructions would
// be most of what Yoke adds to a launch. Larger values and buffers are guarded by the lock.
struct argument_slot {
    _Atomic(uint64_t) shape; // Its kind and size, and whether it is guarded. Set under the lock.
    _Atomic(uint64_t) word;
    void *bytes;            // A larger value.
    ur_mem_handle_t buffer; // Held, or null.
    uint32_t capacity;      // Of `bytes`.
    bool is_written;        // Whether the kernel may write to the buffer.
};

// What a kernel takes, as far as is known. A portable kernel's frame is left out.
struct signature {
    const char *name;
    uint32_t count; // Or PARAMETER_COUNT_UNKNOWN.
    const uint32_t *sizes;
    size_t byte_limit;
    bool takes_scratch;  // A local argument just past the last is scratch memory.
    bool narrows_values; // A word that is too wide is cut to size, if that loses only zeros.
};

struct arguments {
    struct argument_slot *slots;
    uint32_t slot_count;
    atomic_uint used_count; // The parameter count or, when that is unknown, the last set plus one.
    atomic_size_t scratch_bytes;
    struct signature signature;
    struct mutex lock;
    size_t total_bytes; // Guarded by the lock.
};

// The caller finishes `arguments`, also on failure.
ur_result_t arguments_init(struct arguments *arguments, struct signature signature);
void arguments_deinit(struct arguments *arguments);
// Starts `copy` with the values that `arguments` has now. The caller finishes it, also on failure.
ur_result_t arguments_copy(struct arguments *arguments, struct arguments *copy);

// For reading a value of any type and alignment. All of Yoke's targets are little-endian.
typedef uint64_t loose_uint64 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_uint32 __attribute__((aligned(1), may_alias));

static inline uint64_t argument_shape(enum argument_kind kind, size_t size) {
    return (uint64_t)size << 32 | kind;
}

ur_result_t arguments_set_slowly(struct arguments *arguments, uint32_t index,
                                 enum argument_kind kind, const void *value, size_t size);

// For a value of 4 or 8 bytes. A slot that has this shape already has passed all checks for it.
static inline bool arguments_replace_word(struct arguments *arguments, uint32_t index,
                                          enum argument_kind kind, size_t size, uint64_t word) {
    if (index >= arguments->slot_count ||
        atomic_load_explicit(&arguments->slots[index].shape, memory_order_relaxed) !=
            argument_shape(kind, size)) {
        return false;
    }
    atomic_store_explicit(&arguments->slots[index].word, word, memory_order_relaxed);
    return true;
}

static inline ur_result_t arguments_set_value(struct arguments *arguments, uint32_t index,
                                              enum argument_kind kind, const void *value,
                                              size_t size) {
    bool is_set = size == sizeof(uint32_t)
                      ? arguments_replace_word(arguments, index, kind, sizeof(uint32_t),
                                               *(const loose_uint32 *)value)
                      : size == sizeof(uint64_t) &&
                            arguments_replace_word(arguments, index, kind, sizeof(uint64_t),
                                                   *(const loose_uint64 *)value);
    return __builtin_expect(is_set, 1) ? UR_RESULT_SUCCESS
                                       : arguments_set_slowly(arguments, index, kind, value, size);
}

ur_result_t arguments_set_local(struct arguments *arguments, uint32_t index, size_t size);
ur_result_t arguments_set_buffer(struct arguments *arguments, uint32_t index,
                                 ur_mem_handle_t buffer, bool is_written);

#define KEPT_ARGUMENT_LIMIT 16

// Bound arguments that are all words, kept for the next launch. Like `struct bound_arguments`, it
// has room for a frame and a spare value.
struct kept_arguments {
    uint32_t count;
    struct argument arguments[KEPT_ARGUMENT_LIMIT + 1];
    void *values[KEPT_ARGUMENT_LIMIT + 2];
    uint64_t words[KEPT_ARGUMENT_LIMIT];
};

// Gives `kept` the present values. False when anything but values has changed.
static inline bool arguments_refresh(const struct arguments *arguments,
                                     struct kept_arguments *kept) {
    const struct argument_slot *slots = arguments->slots;
    uint32_t count = kept->count;
    for (uint32_t i = 0; i < count; i++) {
        if (atomic_load_explicit(&slots[i].shape, memory_order_relaxed) !=
            *(const loose_uint64 *)&kept->arguments[i]) {
            return false;
        }
        kept->words[i] = atomic_load_explicit(&slots[i].word, memory_order_relaxed);
    }
    return atomic_load_explicit(&arguments->used_count, memory_order_relaxed) == count &&
           atomic_load_explicit(&arguments->scratch_bytes, memory_order_relaxed) == 0;
}

struct bound_buffer {
    ur_mem_handle_t buffer; // Held.
    uint32_t index;
    bool is_written;
};

// Sized for the limits, and only touched as far as it is used. It has room for a frame, and for the
// backend's spare value. Padding does not quite double a large value.
struct bound_arguments {
    uint32_t count;
    uint32_t buffer_count;
    size_t local_bytes;
    struct argument arguments[ARGUMENT_COUNT_LIMIT + 1];
    void *values[ARGUMENT_COUNT_LIMIT + 2];
    uint64_t words[ARGUMENT_COUNT_LIMIT];
    struct bound_buffer buffers[ARGUMENT_COUNT_LIMIT];
    _Alignas(ARGUMENT_ALIGNMENT) char large_values[2 * ARGUMENT_BYTES_LIMIT];
};

// Copies the arguments, and lays the local ones out after `scratch_bytes`. The caller drops the
// buffers, also on failure, and puts their addresses in their values' places.
ur_result_t arguments_bind(struct arguments *arguments, size_t scratch_bytes,
                           struct bound_arguments *bound);

#endif
