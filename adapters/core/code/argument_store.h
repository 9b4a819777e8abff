// Arguments that are set one by one and kept for later launches: a kernel's, under the SetArg
// calls, and those of a launch in a command buffer. Thread-safe.
#ifndef YOKE_CORE_CODE_ARGUMENT_STORE_H
#define YOKE_CORE_CODE_ARGUMENT_STORE_H

#include "adapters/core/code/arguments.h"
#include "util/error.h"
#include "util/mutex.h"

#include <string.h>

// Threads may set a kernel's arguments at the same time, and a lock for each would be most of what
// Yoke adds to a launch. So a value of up to 8 bytes is replaced and read as one atomic word.
struct stored_argument {
    _Atomic(uint64_t) word_shape; // Its kind and size if it is such a value, else 0.
    _Atomic(uint64_t) word;
    // The lock guards the rest.
    struct argument argument;
    void *bytes;            // A larger value.
    ur_mem_handle_t memory; // Held, or null.
    uint32_t capacity;      // Of `bytes`.
    bool is_written;        // Whether the kernel may write to the memory.
};

struct argument_store {
    struct stored_argument *slots;
    uint32_t slot_count;
    atomic_uint used_count; // The parameter count or, when that is unknown, the last set plus one.
    atomic_size_t scratch_bytes;
    const struct signature *signature; // Outlives the store.
    struct mutex lock;
    size_t total_bytes;
};

// The store needs its deinit also when one of these two fails.
ur_result_t argument_store_init(struct argument_store *store, const struct signature *signature);
ur_result_t argument_store_copy(struct argument_store *store, struct argument_store *copy);
void argument_store_deinit(struct argument_store *store);

ur_result_t argument_store_set(struct argument_store *store, uint32_t index,
                               enum argument_kind kind, const void *value, size_t size);
ur_result_t argument_store_set_local(struct argument_store *store, uint32_t index, size_t size);
// A null handle is a null pointer. `properties` may be null.
ur_result_t argument_store_set_memory(struct argument_store *store, uint32_t index,
                                      ur_mem_handle_t memory,
                                      const ur_kernel_arg_mem_obj_properties_t *properties);

// The bytes of a struct argument. All of Yoke's targets are little-endian.
static inline uint64_t argument_word_shape(enum argument_kind kind, size_t size) {
    return (uint64_t)size << 32 | kind;
}

// False unless the slot has this shape already, and so has passed all checks for it.
static inline bool argument_store_replace_word(struct argument_store *store, uint32_t index,
                                               uint64_t shape, uint64_t word) {
    if (index >= store->slot_count ||
        atomic_load_explicit(&store->slots[index].word_shape, memory_order_relaxed) != shape) {
        return false;
    }
    atomic_store_explicit(&store->slots[index].word, word, memory_order_relaxed);
    return true;
}

#define FEW_ARGUMENTS 16

// A copy for one launch, of a few words. It is small, because each page of a frame costs a probe.
struct word_arguments {
    struct launch_arguments arguments;
    struct argument kinds[FEW_ARGUMENTS + 1];
    void *values[FEW_ARGUMENTS + 2];
    uint64_t words[FEW_ARGUMENTS];
};

// False when the store has more, or anything else.
static inline bool argument_store_read_words(const struct argument_store *store,
                                             struct word_arguments *copy) {
    uint32_t count = atomic_load_explicit(&store->used_count, memory_order_relaxed);
    if (count > FEW_ARGUMENTS) {
        return false;
    }
    const struct stored_argument *slot = store->slots;
    for (size_t i = 0; i < count; i++, slot++) {
        uint64_t shape = atomic_load_explicit(&slot->word_shape, memory_order_relaxed);
        if (UNLIKELY(shape == 0)) {
            return false;
        }
        memcpy(&copy->kinds[i], &shape, sizeof shape);
        copy->words[i] = atomic_load_explicit(&slot->word, memory_order_relaxed);
        copy->values[i] = &copy->words[i];
    }
    copy->arguments = (struct launch_arguments){
        .count = count,
        .kinds = copy->kinds,
        .values = copy->values,
        .are_all_values = true,
        .scratch_bytes = atomic_load_explicit(&store->scratch_bytes, memory_order_relaxed),
    };
    return true;
}

// A copy for one launch, of anything. Padding does not quite double a large value.
struct copied_arguments {
    struct launch_arguments arguments;
    struct argument kinds[ARGUMENT_COUNT_LIMIT + 2];
    void *values[ARGUMENT_COUNT_LIMIT + 2];
    uint64_t words[ARGUMENT_COUNT_LIMIT];
    struct memory_argument memories[ARGUMENT_COUNT_LIMIT]; // Held.
    _Alignas(ARGUMENT_ALIGNMENT) char large_values[2 * ARGUMENT_BYTES_LIMIT];
};

void argument_store_read(struct argument_store *store, struct copied_arguments *copy);
void copied_arguments_deinit(struct copied_arguments *copy);

#endif
