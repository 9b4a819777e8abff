#include "adapters/core/code/argument_store.h"

#include "adapters/core/storage/buffer.h"
#include "util/numbers.h"

#include <stdlib.h>

// One argument, on its way into a slot.
struct change {
    struct argument argument;
    const void *value;
    ur_mem_handle_t memory;
    bool is_written;
};

ur_result_t argument_store_init(struct argument_store *store, const struct signature *signature) {
    uint32_t count = (uint32_t)size_min(signature->count, ARGUMENT_COUNT_LIMIT);
    // The spare slot stays unset, and stops the launch of a kernel with too many parameters.
    struct stored_argument *slots = calloc(count + 1, sizeof *slots);
    *store = (struct argument_store){
        .slots = slots,
        .slot_count = slots ? count : 0,
        .used_count = signature->count == PARAMETER_COUNT_UNKNOWN ? 0 : signature->count,
        .signature = signature,
    };
    return slots ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

void argument_store_deinit(struct argument_store *store) {
    for (uint32_t i = 0; i < store->slot_count; i++) {
        if (store->slots[i].memory) {
            buffer_drop(store->slots[i].memory);
        }
        free(store->slots[i].bytes);
    }
    free(store->slots);
    mutex_deinit(&store->lock);
}

static ur_result_t store_value(struct stored_argument *slot, const void *value, size_t size) {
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

static ur_result_t change_slot(struct argument_store *store, uint32_t index,
                               const struct change *change) {
    ASSERT_LOCKED(&store->lock);
    struct stored_argument *slot = &store->slots[index];
    size_t size = argument_value_size(change->argument);
    size_t total = store->total_bytes + size - argument_value_size(slot->argument);
    if (total > store->signature->byte_limit) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u brings the arguments of %s to %zu bytes; the limit is %zu", index,
                    store->signature->name, total, store->signature->byte_limit);
    }
    TRY(store_value(slot, change->value, size));
    if (change->memory) {
        object_hold(&change->memory->object);
    }
    if (slot->memory) {
        buffer_drop(slot->memory);
    }
    slot->argument = change->argument;
    slot->memory = change->memory;
    slot->is_written = change->is_written;
    bool is_word =
        !change->memory && size <= sizeof(uint64_t) && change->argument.kind != ARGUMENT_LOCAL;
    atomic_store_explicit(&slot->word_shape,
                          is_word ? argument_word_shape(change->argument.kind, size) : 0,
                          memory_order_relaxed);
    store->total_bytes = total;
    if (index >= store->used_count) {
        store->used_count = index + 1;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t set(struct argument_store *store, uint32_t index, size_t value_size,
                       const struct change *change) {
    TRY(signature_check(store->signature, index, value_size));
    mutex_lock(&store->lock);
    ur_result_t result = change_slot(store, index, change);
    mutex_unlock(&store->lock);
    return result;
}

ur_result_t argument_store_copy(struct argument_store *store, struct argument_store *copy) {
    TRY(argument_store_init(copy, store->signature));
    copy->scratch_bytes = store->scratch_bytes;
    SCOPED_LOCK(&store->lock);
    for (uint32_t i = 0; i < store->slot_count; i++) {
        const struct stored_argument *slot = &store->slots[i];
        uint64_t word = slot->word;
        size_t size = argument_value_size(slot->argument);
        struct change change = {slot->argument, size > sizeof word ? slot->bytes : &word,
                                slot->memory, slot->is_written};
        TRY(size > 0 ? set(copy, i, size, &change) : UR_RESULT_SUCCESS);
    }
    return UR_RESULT_SUCCESS;
}

__attribute__((noinline)) ur_result_t argument_store_set(struct argument_store *store,
                                                         uint32_t index, enum argument_kind kind,
                                                         const void *value, size_t size) {
    if (kind == ARGUMENT_VALUE) {
        size = signature_narrowed_size(store->signature, index, value, size);
    }
    return set(store, index, size,
               &(struct change){.argument = {kind, (uint32_t)size}, .value = value});
}

ur_result_t argument_store_set_local(struct argument_store *store, uint32_t index, size_t size) {
    if (size > INT32_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s asks for %zu bytes of local memory, which no device has",
                    index, store->signature->name, size);
    }
    if (index == store->signature->count && store->signature->takes_scratch) {
        atomic_store_explicit(&store->scratch_bytes, size, memory_order_relaxed);
        return UR_RESULT_SUCCESS;
    }
    uint32_t offset = 0;
    return set(store, index, sizeof offset,
               &(struct change){.argument = {ARGUMENT_LOCAL, (uint32_t)size}, .value = &offset});
}

ur_result_t argument_store_set_memory(struct argument_store *store, uint32_t index,
                                      ur_mem_handle_t memory,
                                      const ur_kernel_arg_mem_obj_properties_t *properties) {
    void *address = NULL;
    bool is_written = !properties || properties->memoryAccess != UR_MEM_FLAG_READ_ONLY;
    return set(store, index, sizeof address,
               &(struct change){{ARGUMENT_POINTER, sizeof address}, &address, memory, is_written});
}

void argument_store_read(struct argument_store *store, struct copied_arguments *copy) {
    struct launch_arguments *arguments = &copy->arguments;
    *arguments = (struct launch_arguments){.kinds = copy->kinds,
                                           .values = copy->values,
                                           .scratch_bytes = store->scratch_bytes,
                                           .memories = copy->memories};
    char *space = copy->large_values;
    SCOPED_LOCK(&store->lock);
    arguments->count = (uint32_t)size_min(store->used_count, store->slot_count + 1);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const struct stored_argument *slot = &store->slots[i];
        size_t size = argument_value_size(slot->argument);
        copy->kinds[i] = slot->argument;
        if (size > sizeof(uint64_t)) {
            copy->values[i] = memcpy(space, slot->bytes, size);
            space += align_up(size, ARGUMENT_ALIGNMENT);
        } else if (size > 0) {
            copy->words[i] = atomic_load_explicit(&slot->word, memory_order_relaxed);
            copy->values[i] = &copy->words[i];
        }
        if (slot->memory) {
            object_hold(&slot->memory->object);
            copy->memories[arguments->memory_count++] =
                (struct memory_argument){slot->memory, i, slot->is_written};
        }
    }
}

void copied_arguments_deinit(struct copied_arguments *copy) {
    for (uint32_t i = 0; i < copy->arguments.memory_count; i++) {
        buffer_drop(copy->memories[i].memory);
    }
}
