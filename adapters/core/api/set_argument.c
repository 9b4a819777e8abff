// The launch whose arguments are set on its kernel beforehand. The kernel only keeps them, and the
// launch carries a copy.
#include "adapters/core/code/kernel.h"
#include "adapters/core/commands/launch.h"
#include "adapters/core/storage/sampler.h"

#include <string.h>

// For a constant size.
static inline bool replace_word(ur_kernel_handle_t kernel, uint32_t index, const void *value,
                                size_t size) {
    uint64_t word = 0;
    memcpy(&word, value, size);
    return argument_store_replace_word(&kernel->arguments, index,
                                       argument_word_shape(ARGUMENT_VALUE, size), word);
}

ur_result_t core_kernel_set_arg_value(ur_kernel_handle_t kernel, uint32_t index, size_t size,
                                      const ur_kernel_arg_value_properties_t *properties,
                                      const void *value) {
    (void)properties;
    bool is_set =
        size == sizeof(uint32_t)
            ? replace_word(kernel, index, value, sizeof(uint32_t))
            : size == sizeof(uint64_t) && replace_word(kernel, index, value, sizeof(uint64_t));
    return __builtin_expect(is_set, 1)
               ? UR_RESULT_SUCCESS
               : argument_store_set(&kernel->arguments, index, ARGUMENT_VALUE, value, size);
}

ur_result_t core_kernel_set_arg_local(ur_kernel_handle_t kernel, uint32_t index, size_t size,
                                      const ur_kernel_arg_local_properties_t *properties) {
    (void)properties;
    return argument_store_set_local(&kernel->arguments, index, size);
}

// Apart, because taking the pointer's address would give the common case a stack frame.
__attribute__((noinline)) static ur_result_t
set_first_pointer(ur_kernel_handle_t kernel, uint32_t index, const void *pointer) {
    return argument_store_set(&kernel->arguments, index, ARGUMENT_POINTER, &pointer,
                              sizeof pointer);
}

ur_result_t core_kernel_set_arg_pointer(ur_kernel_handle_t kernel, uint32_t index,
                                        const ur_kernel_arg_pointer_properties_t *properties,
                                        const void *pointer) {
    (void)properties;
    uint64_t shape = argument_word_shape(ARGUMENT_POINTER, sizeof pointer);
    return argument_store_replace_word(&kernel->arguments, index, shape, (uintptr_t)pointer)
               ? UR_RESULT_SUCCESS
               : set_first_pointer(kernel, index, pointer);
}

ur_result_t core_kernel_set_arg_mem_obj(ur_kernel_handle_t kernel, uint32_t index,
                                        const ur_kernel_arg_mem_obj_properties_t *properties,
                                        ur_mem_handle_t memory) {
    return argument_store_set_memory(&kernel->arguments, index, memory, properties);
}

ur_result_t core_kernel_set_arg_sampler(ur_kernel_handle_t kernel, uint32_t index,
                                        const ur_kernel_arg_sampler_properties_t *properties,
                                        ur_sampler_handle_t sampler) {
    (void)properties;
    if (sampler->context != kernel->context) {
        return fail(UR_RESULT_ERROR_INVALID_SAMPLER,
                    "the sampler and the kernel belong to different contexts");
    }
    // Where a sampler is a word of flags, a compiler may still give it a pointer's room.
    const struct signature *signature = &kernel->signature;
    bool is_wide = signature->sizes && index < signature->count &&
                   signature->sizes[index] == sizeof sampler->value;
    return argument_store_set(&kernel->arguments, index, ARGUMENT_OBJECT, &sampler->value,
                              is_wide ? sizeof sampler->value : sampler->size);
}

// Apart, for its large frame.
__attribute__((noinline)) static ur_result_t launch_with_any(struct target *target,
                                                             const struct launch_request *request) {
    struct copied_arguments copy;
    argument_store_read(&request->kernel->arguments, &copy);
    ur_result_t result = launch_submit(target, request, &copy.arguments);
    copied_arguments_deinit(&copy);
    return result;
}

FOLDED ur_result_t core_enqueue_kernel_launch(struct target *target, ur_kernel_handle_t kernel,
                                              uint32_t dimensions, const size_t *offset,
                                              const size_t *global_size, const size_t *group_size,
                                              uint32_t property_count,
                                              const ur_kernel_launch_property_t *properties) {
    struct launch_request request = {kernel,     dimensions,     offset,    global_size,
                                     group_size, property_count, properties};
    struct word_arguments copy;
    return argument_store_read_words(&kernel->arguments, &copy)
               ? launch_submit(target, &request, &copy.arguments)
               : launch_with_any(target, &request);
}
