#include "adapters/core/code/given_arguments.h"

#include "adapters/core/storage/sampler.h"
#include "util/folding.h"

typedef ur_exp_kernel_arg_properties_t given_t;

ur_result_t kernel_store_sampler(ur_kernel_handle_t kernel, struct argument_store *store,
                                 uint32_t index, ur_sampler_handle_t sampler) {
    if (sampler->context != kernel->context) {
        return fail(UR_RESULT_ERROR_INVALID_SAMPLER,
                    "the sampler and the kernel belong to different contexts");
    }
    // Where a sampler is a word of flags, a compiler may still give it a pointer's room.
    const struct signature *signature = &kernel->signature;
    bool is_wide = signature->sizes && index < signature->count &&
                   signature->sizes[index] == sizeof sampler->value;
    return argument_store_set(store, index, ARGUMENT_OBJECT, &sampler->value,
                              is_wide ? sizeof sampler->value : sampler->size);
}

static ur_result_t store_memory(ur_kernel_handle_t kernel, const given_t *given,
                                struct argument_store *store) {
    ur_mem_handle_t memory = given->value.memObjTuple.hMem;
    ur_kernel_arg_mem_obj_properties_t properties = {.memoryAccess =
                                                         given->value.memObjTuple.flags};
    if (memory && !object_is_live(memory, HANDLE_MEM)) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "argument %u of %s is not a buffer or an image, or has been released",
                    given->index, kernel->name);
    }
    if (properties.memoryAccess & UR_MEM_FLAGS_MASK) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION,
                    "argument %u of %s has the unknown access %#x", given->index, kernel->name,
                    properties.memoryAccess);
    }
    return argument_store_set_memory(store, given->index, memory, &properties);
}

static ur_result_t store_one(ur_kernel_handle_t kernel, const given_t *given,
                             struct argument_store *store) {
    const ur_exp_kernel_arg_value_t *value = &given->value;
    switch (given->type) {
    case UR_EXP_KERNEL_ARG_TYPE_VALUE:
        return value->value ? argument_store_set(store, given->index, ARGUMENT_VALUE, value->value,
                                                 given->size)
                            : fail(UR_RESULT_ERROR_INVALID_NULL_POINTER,
                                   "argument %u of %s is a value at a null address", given->index,
                                   kernel->name);
    case UR_EXP_KERNEL_ARG_TYPE_POINTER:
        return argument_store_set(store, given->index, ARGUMENT_POINTER,
                                  (const void *)&value->pointer, sizeof value->pointer);
    case UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ:
        return store_memory(kernel, given, store);
    case UR_EXP_KERNEL_ARG_TYPE_LOCAL:
        return argument_store_set_local(store, given->index, given->size);
    case UR_EXP_KERNEL_ARG_TYPE_SAMPLER:
        return value->sampler && object_is_live(value->sampler, HANDLE_SAMPLER)
                   ? kernel_store_sampler(kernel, store, given->index, value->sampler)
                   : fail(UR_RESULT_ERROR_INVALID_SAMPLER,
                          "argument %u of %s is not a sampler, or has been released", given->index,
                          kernel->name);
    default:
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION,
                    "argument %u of %s has the unknown type %d", given->index, kernel->name,
                    given->type);
    }
}

ur_result_t given_arguments_store(ur_kernel_handle_t kernel, struct given_arguments given,
                                  struct argument_store *store) {
    TRY(argument_store_copy(&kernel->arguments, store));
    for (uint32_t i = 0; i < given.count; i++) {
        TRY(store_one(kernel, &given.items[i], store));
    }
    return UR_RESULT_SUCCESS;
}

// For local memory, a buffer or an image, whose value the launch fills in. Gives the size of that
// value, or 0 for anything else.
__attribute__((noinline)) static size_t borrow_placed(const given_t *given,
                                                      struct launch_arguments *arguments,
                                                      struct memory_argument *memories) {
    struct argument *kind = &arguments->kinds[given->index];
    if (given->type == UR_EXP_KERNEL_ARG_TYPE_LOCAL && given->size <= INT32_MAX) {
        *kind = (struct argument){ARGUMENT_LOCAL, (uint32_t)given->size};
        arguments->are_all_values = false;
        return argument_value_size(*kind);
    }
    const ur_exp_kernel_arg_mem_obj_tuple_t *use = &given->value.memObjTuple;
    if (given->type != UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ || (use->flags & UR_MEM_FLAGS_MASK)) {
        return 0;
    }
    *kind = (struct argument){ARGUMENT_POINTER, sizeof(void *)};
    if (use->hMem) {
        arguments->are_all_values = false;
        memories[arguments->memory_count++] =
            (struct memory_argument){use->hMem, given->index, use->flags != UR_MEM_FLAG_READ_ONLY};
    }
    return sizeof(void *);
}

FOLDED bool given_arguments_borrow(ur_kernel_handle_t kernel, struct given_arguments given,
                                   struct launch_arguments *arguments, uint64_t *words,
                                   struct memory_argument *memories) {
    const struct signature *signature = &kernel->signature;
    const struct argument_store *store = &kernel->arguments;
    if (UNLIKELY(given.count > signature->count ||
                 given.count < atomic_load_explicit(&store->used_count, memory_order_relaxed))) {
        return false;
    }
    arguments->count = given.count;
    arguments->are_all_values = true;
    arguments->scratch_bytes = atomic_load_explicit(&store->scratch_bytes, memory_order_relaxed);
    arguments->memories = memories;
    arguments->memory_count = 0;
    struct argument *kinds = arguments->kinds;
    void **values = arguments->values;
    const uint32_t *sizes = signature->sizes;
    size_t room = signature->byte_limit;
    const given_t *item = given.items;
    for (size_t i = 0; i < given.count; i++, item++) {
        size_t size = sizeof(void *);
        if (UNLIKELY(item->index != i)) {
            return false;
        }
        if (item->type == UR_EXP_KERNEL_ARG_TYPE_POINTER) {
            kinds[i] = (struct argument){ARGUMENT_POINTER, sizeof(void *)};
            values[i] = (void *)&item->value.pointer;
        } else if (item->type == UR_EXP_KERNEL_ARG_TYPE_VALUE && item->value.value) {
            size = item->size;
            kinds[i] = (struct argument){ARGUMENT_VALUE, (uint32_t)size};
            values[i] = (void *)item->value.value;
        } else {
            size = borrow_placed(item, arguments, memories);
            words[i] = 0;
            values[i] = &words[i];
        }
        // A size of 0 wraps around, and is too large.
        if (UNLIKELY(size - 1 >= room || (sizes && sizes[i] != size && sizes[i] != 0))) {
            return false;
        }
        room -= size;
    }
    return true;
}
