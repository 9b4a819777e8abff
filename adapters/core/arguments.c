#include "adapters/core/arguments.h"

#include "adapters/core/buffer.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOCAL_ALIGNMENT_LIMIT = 128
};

static ur_mem_handle_t buffer_in(const struct arguments *arguments,
                                 const struct argument_slot *slot) {
    return slot->is_buffer ? *(ur_mem_handle_t *)(arguments->storage + slot->offset) : NULL;
}

void arguments_finish(struct arguments *arguments) {
    for (uint32_t i = 0; i < arguments->slot_count; i++) {
        if (arguments->slots[i].is_buffer) {
            buffer_drop(buffer_in(arguments, &arguments->slots[i]));
        }
    }
    free(arguments->slots);
    free(arguments->storage);
}

ur_result_t arguments_copy(struct arguments *arguments, struct arguments *copy) {
    *copy = (struct arguments){.signature = arguments->signature};
    ur_result_t result = UR_RESULT_SUCCESS;
    spin_lock(&arguments->lock);
    copy->scratch_bytes = arguments->scratch_bytes;
    if (arguments->slot_count > 0 && arguments->storage) {
        copy->slots = calloc(arguments->slot_count, sizeof *copy->slots);
        copy->storage = malloc(arguments->storage_size);
        if (copy->slots && copy->storage) {
            copy->slot_count = arguments->slot_count;
            copy->storage_size = arguments->storage_size;
            memcpy(copy->slots, arguments->slots, copy->slot_count * sizeof *copy->slots);
            memcpy(copy->storage, arguments->storage, copy->storage_size);
        } else {
            result = fail_out_of_memory();
        }
    }
    for (uint32_t i = 0; i < copy->slot_count; i++) {
        if (copy->slots[i].is_buffer) {
            object_hold(&buffer_in(copy, &copy->slots[i])->object);
        }
    }
    spin_unlock(&arguments->lock);
    return result;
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

static ur_result_t add_slots(struct arguments *arguments, uint32_t count) {
    if (count > arguments->slot_count) {
        struct argument_slot *slots = reallocarray(arguments->slots, count, sizeof *slots);
        if (!slots) {
            return fail_out_of_memory();
        }
        memset(slots + arguments->slot_count, 0, (count - arguments->slot_count) * sizeof *slots);
        arguments->slots = slots;
        arguments->slot_count = count;
    }
    return UR_RESULT_SUCCESS;
}

// Lays the storage out afresh, with `size` bytes for argument `index` and no more than they use now
// for the others. Kept out of line: the hot path is a slot that has room.
__attribute__((noinline)) static ur_result_t make_room(struct arguments *arguments, uint32_t index,
                                                       size_t size) {
    size_t total = size;
    size_t storage_size = align_up(size, ARGUMENT_ALIGNMENT);
    for (uint32_t i = 0; i < arguments->slot_count; i++) {
        size_t kept = i == index ? 0 : argument_value_size(arguments->slots[i].argument);
        total += kept;
        storage_size += align_up(kept, ARGUMENT_ALIGNMENT);
    }
    if (total > arguments->signature.byte_limit) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u brings the arguments of %s to %zu bytes; the limit is %zu", index,
                    arguments->signature.name, total, arguments->signature.byte_limit);
    }
    TRY(add_slots(arguments, index + 1));
    char *storage = calloc(1, storage_size);
    if (!storage) {
        return fail_out_of_memory();
    }
    size_t offset = 0;
    for (uint32_t i = 0; i < arguments->slot_count; i++) {
        struct argument_slot *slot = &arguments->slots[i];
        size_t used = argument_value_size(slot->argument);
        if (used > 0) {
            memcpy(storage + offset, arguments->storage + slot->offset, used);
        }
        slot->offset = (uint16_t)offset;
        slot->capacity = (uint16_t)(i == index ? size : used);
        offset += align_up(slot->capacity, ARGUMENT_ALIGNMENT);
    }
    free(arguments->storage);
    arguments->storage = storage;
    arguments->storage_size = storage_size;
    return UR_RESULT_SUCCESS;
}

static inline ur_result_t set(struct arguments *arguments, uint32_t index, struct argument_slot new,
                              const void *value, size_t size) {
    TRY(check_against_signature(&arguments->signature, index, size));
    ur_mem_handle_t replaced = NULL;
    ur_result_t result = UR_RESULT_SUCCESS;
    spin_lock(&arguments->lock);
    if (index >= arguments->slot_count || arguments->slots[index].capacity < size) {
        result = make_room(arguments, index, size);
    }
    if (result == UR_RESULT_SUCCESS) {
        struct argument_slot *slot = &arguments->slots[index];
        replaced = buffer_in(arguments, slot);
        slot->argument = new.argument;
        slot->is_buffer = new.is_buffer;
        slot->is_written = new.is_written;
        memcpy(arguments->storage + slot->offset, value, size);
    }
    spin_unlock(&arguments->lock);
    if (replaced) {
        buffer_drop(replaced);
    }
    return result;
}

ur_result_t arguments_set_value(struct arguments *arguments, uint32_t index,
                                enum argument_kind kind, const void *value, size_t size) {
    return set(arguments, index, (struct argument_slot){.argument = {kind, (uint32_t)size}}, value,
               size);
}

ur_result_t arguments_set_local(struct arguments *arguments, uint32_t index, size_t size) {
    if (size > INT32_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s asks for %zu bytes of local memory, which no device has",
                    index, arguments->signature.name, size);
    }
    if (index == arguments->signature.count && arguments->signature.takes_scratch) {
        spin_lock(&arguments->lock);
        arguments->scratch_bytes = size;
        spin_unlock(&arguments->lock);
        return UR_RESULT_SUCCESS;
    }
    uint32_t offset = 0;
    return set(arguments, index,
               (struct argument_slot){.argument = {ARGUMENT_LOCAL, (uint32_t)size}}, &offset,
               sizeof offset);
}

ur_result_t arguments_set_buffer(struct arguments *arguments, uint32_t index,
                                 ur_mem_handle_t buffer, bool is_written) {
    struct argument_slot slot = {.argument = {ARGUMENT_POINTER, sizeof(void *)},
                                 .is_buffer = true,
                                 .is_written = is_written};
    object_hold(&buffer->object);
    ur_result_t result = set(arguments, index, slot, &buffer, sizeof buffer);
    if (result != UR_RESULT_SUCCESS) {
        buffer_drop(buffer);
    }
    return result;
}

// An element's alignment divides the array's size. Odd sizes still get that of any scalar in them.
static size_t local_alignment(size_t size) {
    size_t alignment = size & -size;
    while (alignment < ARGUMENT_ALIGNMENT && alignment < size) {
        alignment *= 2;
    }
    return size_min(size_max(alignment, 1), LOCAL_ALIGNMENT_LIMIT);
}

// The index of the first unset argument, or the count.
static uint32_t bind_slots(const struct arguments *arguments, struct bound_arguments *bound) {
    for (uint32_t i = 0; i < bound->count; i++) {
        if (i == arguments->slot_count || arguments->slots[i].argument.kind == ARGUMENT_UNSET) {
            return i;
        }
        const struct argument_slot *slot = &arguments->slots[i];
        bound->arguments[i] = slot->argument;
        bound->values[i] = bound->storage + slot->offset;
        if (slot->argument.kind == ARGUMENT_LOCAL) {
            size_t offset = align_up(bound->local_bytes, local_alignment(slot->argument.size));
            *(uint32_t *)bound->values[i] = (uint32_t)offset;
            bound->local_bytes = offset + slot->argument.size;
        } else if (slot->is_buffer) {
            ur_mem_handle_t buffer = buffer_in(arguments, slot);
            object_hold(&buffer->object);
            bound->buffers[bound->buffer_count++] =
                (struct bound_buffer){buffer, i, slot->is_written};
        }
    }
    return bound->count;
}

ur_result_t arguments_bind(struct arguments *arguments, size_t scratch_bytes,
                           struct bound_arguments *bound) {
    const struct signature *signature = &arguments->signature;
    spin_lock(&arguments->lock);
    bound->count =
        signature->count == PARAMETER_COUNT_UNKNOWN ? arguments->slot_count : signature->count;
    bound->buffer_count = 0;
    bound->local_bytes = size_max(scratch_bytes, arguments->scratch_bytes);
    if (arguments->storage_size > 0) {
        memcpy(bound->storage, arguments->storage, arguments->storage_size);
    }
    uint32_t set_count = bind_slots(arguments, bound);
    spin_unlock(&arguments->lock);
    if (set_count < bound->count) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS, "argument %u of %s has not been set",
                    set_count, signature->name);
    }
    return UR_RESULT_SUCCESS;
}
