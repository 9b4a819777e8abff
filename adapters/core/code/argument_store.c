#include "adapters/core/code/argument_store.h"

#include "adapters/core/storage/buffer.h"
#include "util/numbers.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOCAL_ALIGNMENT_LIMIT = 128,
    KIND_BITS = 0xFF,
    GUARDED_BIT = 0x100,
};

// One argument, on its way into a slot.
struct change {
    struct argument argument;
    const void *value;
    ur_mem_handle_t buffer;
    bool is_written;
};

static struct argument argument_of(uint64_t shape) {
    return (struct argument){(enum argument_kind)(shape & KIND_BITS), (uint32_t)(shape >> 32)};
}

ur_result_t arguments_init(struct arguments *arguments, struct signature signature) {
    uint32_t count = (uint32_t)size_min(signature.count, ARGUMENT_COUNT_LIMIT);
    // The spare slot stays unset, and stops the launch of a kernel with too many parameters.
    struct argument_slot *slots = calloc(count + 1, sizeof *slots);
    *arguments = (struct arguments){
        .slots = slots,
        .slot_count = slots ? count : 0,
        .used_count = signature.count == PARAMETER_COUNT_UNKNOWN ? 0 : signature.count,
        .signature = signature,
    };
    return slots ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

void arguments_deinit(struct arguments *arguments) {
    for (uint32_t i = 0; i < arguments->slot_count; i++) {
        if (arguments->slots[i].buffer) {
            buffer_drop(arguments->slots[i].buffer);
        }
        free(arguments->slots[i].bytes);
    }
    free(arguments->slots);
}

static ur_result_t check_against_signature(const struct signature *signature, uint32_t index,
                                           size_t size) {
    if (index >= signature->count) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                    "there is no argument %u: %s takes %u", index, signature->name,
                    signature->count);
    }
    if (index >= ARGUMENT_COUNT_LIMIT) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                    "argument %u of %s is past the limit of %u arguments", index, signature->name,
                    ARGUMENT_COUNT_LIMIT);
    }
    uint32_t expected = signature->sizes ? signature->sizes[index] : 0;
    if (expected != 0 && size != expected) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s takes %u bytes, and was given %zu", index, signature->name,
                    expected, size);
    }
    if (size == 0 || size > signature->byte_limit) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s was given %zu bytes; an argument has 1 to %zu", index,
                    signature->name, size, signature->byte_limit);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t store_value(struct argument_slot *slot, const void *value, size_t size) {
    uint64_t word = 0;
    if (size <= sizeof word) {
        memcpy(&word, value, size);
        atomic_store_explicit(&slot->word, word, memory_order_relaxed);
        return UR_RESULT_SUCCESS;
    }
    if (size > slot->capacity) {
        void *bytes = realloc(slot->bytes, size);
        if (!bytes) {
            return fail_out_of_memory();
        }
        slot->bytes = bytes;
        slot->capacity = (uint32_t)size;
    }
    memcpy(slot->bytes, value, size);
    return UR_RESULT_SUCCESS;
}

// With the lock taken.
static ur_result_t change_slot(struct arguments *arguments, uint32_t index,
                               const struct change *change) {
    struct argument_slot *slot = &arguments->slots[index];
    size_t size = argument_value_size(change->argument);
    size_t total = arguments->total_bytes + size - argument_value_size(argument_of(slot->shape));
    if (total > arguments->signature.byte_limit) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u brings the arguments of %s to %zu bytes; the limit is %zu", index,
                    arguments->signature.name, total, arguments->signature.byte_limit);
    }
    TRY(store_value(slot, change->value, size));
    if (change->buffer) {
        object_hold(&change->buffer->object);
    }
    if (slot->buffer) {
        buffer_drop(slot->buffer);
    }
    slot->buffer = change->buffer;
    slot->is_written = change->is_written;
    uint64_t guard = change->buffer || size > sizeof(uint64_t) ? GUARDED_BIT : 0;
    atomic_store_explicit(&slot->shape,
                          argument_shape(change->argument.kind, change->argument.size) | guard,
                          memory_order_relaxed);
    arguments->total_bytes = total;
    if (index >= arguments->used_count) {
        arguments->used_count = index + 1;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t set(struct arguments *arguments, uint32_t index, size_t value_size,
                       const struct change *change) {
    TRY(check_against_signature(&arguments->signature, index, value_size));
    mutex_lock(&arguments->lock);
    ur_result_t result = change_slot(arguments, index, change);
    mutex_unlock(&arguments->lock);
    return result;
}

ur_result_t arguments_copy(struct arguments *arguments, struct arguments *copy) {
    TRY(arguments_init(copy, arguments->signature));
    copy->scratch_bytes = arguments->scratch_bytes;
    ur_result_t result = UR_RESULT_SUCCESS;
    mutex_lock(&arguments->lock);
    for (uint32_t i = 0; i < arguments->slot_count && result == UR_RESULT_SUCCESS; i++) {
        const struct argument_slot *slot = &arguments->slots[i];
        uint64_t word = slot->word;
        struct change change = {argument_of(slot->shape), &word, slot->buffer, slot->is_written};
        if (argument_value_size(change.argument) > sizeof word) {
            change.value = slot->bytes;
        }
        if (change.argument.kind != ARGUMENT_UNSET) {
            result = change_slot(copy, i, &change);
        }
    }
    mutex_unlock(&arguments->lock);
    return result;
}

// CUDA and HIP read as many bytes as the parameter has, so programs that were written for them get
// away with a size_t for an int.
static size_t narrowed_size(const struct signature *signature, uint32_t index, const void *value,
                            size_t size) {
    if (!signature->narrows_values || !signature->sizes || index >= signature->count) {
        return size;
    }
    size_t expected = signature->sizes[index];
    if (expected == 0 || size <= expected || size > sizeof(uint64_t)) {
        return size;
    }
    uint64_t word = 0;
    memcpy(&word, value, size);
    return word >> (CHAR_BIT * expected) == 0 ? expected : size;
}

__attribute__((noinline)) ur_result_t arguments_set_slowly(struct arguments *arguments,
                                                           uint32_t index, enum argument_kind kind,
                                                           const void *value, size_t size) {
    if (kind == ARGUMENT_VALUE) {
        size = narrowed_size(&arguments->signature, index, value, size);
    }
    return set(arguments, index, size,
               &(struct change){.argument = {kind, (uint32_t)size}, .value = value});
}

ur_result_t arguments_set_local(struct arguments *arguments, uint32_t index, size_t size) {
    if (size > INT32_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s asks for %zu bytes of local memory, which no device has",
                    index, arguments->signature.name, size);
    }
    if (index == arguments->signature.count && arguments->signature.takes_scratch) {
        atomic_store_explicit(&arguments->scratch_bytes, size, memory_order_relaxed);
        return UR_RESULT_SUCCESS;
    }
    uint32_t offset = 0;
    return set(arguments, index, sizeof offset,
               &(struct change){.argument = {ARGUMENT_LOCAL, (uint32_t)size}, .value = &offset});
}

ur_result_t arguments_set_buffer(struct arguments *arguments, uint32_t index,
                                 ur_mem_handle_t buffer, bool is_written) {
    void *address = NULL;
    return set(arguments, index, sizeof address,
               &(struct change){{ARGUMENT_POINTER, sizeof address}, &address, buffer, is_written});
}

// An element's alignment divides the array's size. Odd sizes still get that of any scalar in them.
static size_t local_alignment(size_t size) {
    size_t alignment = size & -size;
    while (alignment < ARGUMENT_ALIGNMENT && alignment < size) {
        alignment *= 2;
    }
    return size_min(size_max(alignment, 1), LOCAL_ALIGNMENT_LIMIT);
}

// With the lock taken. Returns where the next large value goes.
static char *bind_guarded(const struct argument_slot *slot, uint32_t index, char *space,
                          struct bound_arguments *bound) {
    if (slot->buffer) {
        object_hold(&slot->buffer->object);
        bound->buffers[bound->buffer_count++] =
            (struct bound_buffer){slot->buffer, index, slot->is_written};
        return space;
    }
    bound->values[index] = memcpy(space, slot->bytes, bound->arguments[index].size);
    return space + align_up(bound->arguments[index].size, ARGUMENT_ALIGNMENT);
}

static void bind_word(const struct argument_slot *slot, uint64_t shape, uint32_t index,
                      struct bound_arguments *bound) {
    bound->arguments[index] = argument_of(shape);
    bound->words[index] = atomic_load_explicit(&slot->word, memory_order_relaxed);
    bound->values[index] = &bound->words[index];
}

// Binds arguments of any kind, from `first` on.
__attribute__((noinline)) static ur_result_t bind_rest(struct arguments *arguments, uint32_t first,
                                                       struct bound_arguments *bound) {
    uint32_t count = bound->count;
    char *space = NULL; // For large values; null until the lock is taken.
    uint32_t i = first;
    for (; i < count; i++) {
        const struct argument_slot *slot = &arguments->slots[i];
        uint64_t shape = atomic_load_explicit(&slot->shape, memory_order_relaxed);
        if ((shape & GUARDED_BIT) && !space) {
            mutex_lock(&arguments->lock);
            space = bound->large_values;
            shape = atomic_load_explicit(&slot->shape, memory_order_relaxed);
        }
        struct argument argument = argument_of(shape);
        if (argument.kind == ARGUMENT_UNSET) {
            break;
        }
        bind_word(slot, shape, i, bound);
        if (shape & GUARDED_BIT) {
            space = bind_guarded(slot, i, space, bound);
        } else if (argument.kind == ARGUMENT_LOCAL) {
            size_t offset = align_up(bound->local_bytes, local_alignment(argument.size));
            memcpy(&bound->words[i], &(uint32_t){(uint32_t)offset}, sizeof(uint32_t));
            bound->local_bytes = offset + argument.size;
        }
    }
    if (space) {
        mutex_unlock(&arguments->lock);
    }
    if (i < count) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS, "argument %u of %s has not been set", i,
                    arguments->signature.name);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t arguments_bind(struct arguments *arguments, size_t scratch_bytes,
                           struct bound_arguments *bound) {
    const struct argument_slot *slots = arguments->slots;
    uint32_t count = atomic_load_explicit(&arguments->used_count, memory_order_relaxed);
    bound->count = count;
    bound->buffer_count = 0;
    bound->local_bytes = size_max(
        scratch_bytes, atomic_load_explicit(&arguments->scratch_bytes, memory_order_relaxed));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t shape = atomic_load_explicit(&slots[i].shape, memory_order_relaxed);
        if ((uint32_t)shape != ARGUMENT_VALUE && (uint32_t)shape != ARGUMENT_POINTER) {
            return bind_rest(arguments, i, bound);
        }
        bind_word(&slots[i], shape, i, bound);
    }
    return UR_RESULT_SUCCESS;
}
