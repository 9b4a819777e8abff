// The calls whose arguments are set on their kernel beforehand. The kernel only keeps them, and a
// launch carries a copy.
#include "adapters/core/code/given_arguments.h"
#include "adapters/core/commands/launch.h"
#include "util/untimed_launch.h"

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
    return kernel_store_sampler(kernel, &kernel->arguments, index, sampler);
}

static FOLDED ur_result_t launch_as_set(struct target *target,
                                        const struct launch_request *request) {
    struct argument_store *store = &request->kernel->arguments;
    struct word_arguments copy;
    return argument_store_read_words(store, &copy) ? launch_submit(target, request, &copy.arguments)
                                                   : launch_submit_stored(target, request, store);
}

FOLDED ur_result_t core_enqueue_kernel_launch_2026(
    struct target *target, ur_kernel_handle_t kernel, uint32_t dimensions, const size_t *offset,
    const size_t *global_size, const size_t *group_size,
    const ur_kernel_launch_ext_properties_t *properties) {
    struct launch_request request = {kernel,      dimensions, offset,
                                     global_size, group_size, properties};
    return launch_as_set(target, &request);
}

struct property_chain {
    ur_base_properties_t untimed;
    ur_kernel_launch_ext_properties_t first;
    ur_kernel_launch_workgroup_property_t scratch;
    ur_kernel_launch_cluster_property_t cluster;
};

// Of two properties of one kind, the later counts.
static ur_result_t chain_properties(uint32_t count, const ur_kernel_launch_property_t *properties,
                                    struct property_chain *chain) {
    *chain = (struct property_chain){
        .first = {.stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES,
                  .pNext = &chain->scratch},
        .scratch.stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY,
        .cluster.stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY,
    };
    for (uint32_t i = 0; i < count; i++) {
        const ur_kernel_launch_property_value_t *value = &properties[i].value;
        switch ((unsigned)properties[i].id) {
        case UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE:
        case UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE:
            break;
        case UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE:
            chain->first.flags = value->cooperative ? UR_KERNEL_LAUNCH_FLAG_COOPERATIVE : 0;
            break;
        case UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION:
            memcpy(chain->cluster.clusterDim, value->clusterDim, sizeof value->clusterDim);
            chain->scratch.pNext = &chain->cluster;
            break;
        case UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY:
            chain->scratch.workgroup_mem_size = value->workgroup_mem_size;
            break;
        case LAUNCH_PROPERTY_ID_UNTIMED:
            chain->untimed = (ur_base_properties_t){STRUCTURE_TYPE_UNTIMED_LAUNCH, &chain->scratch};
            chain->first.pNext = &chain->untimed;
            break;
        default:
            return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "%d is not a launch property",
                        properties[i].id);
        }
    }
    return UR_RESULT_SUCCESS;
}

__attribute__((noinline)) static ur_result_t
launch_with_list(struct target *target, struct launch_request request, uint32_t count,
                 const ur_kernel_launch_property_t *properties) {
    struct property_chain chain;
    TRY(chain_properties(count, properties, &chain));
    request.properties = &chain.first;
    return launch_as_set(target, &request);
}

FOLDED ur_result_t core_enqueue_kernel_launch(struct target *target, ur_kernel_handle_t kernel,
                                              uint32_t dimensions, const size_t *offset,
                                              const size_t *global_size, const size_t *group_size,
                                              uint32_t property_count,
                                              const ur_kernel_launch_property_t *properties) {
    struct launch_request request = {kernel, dimensions, offset, global_size, group_size, NULL};
    return UNLIKELY(property_count > 0)
               ? launch_with_list(target, request, property_count, properties)
               : launch_as_set(target, &request);
}

ur_result_t core_command_buffer_append_kernel_launch_exp(
    struct append *append, ur_kernel_handle_t kernel, uint32_t dimensions, const size_t *offset,
    const size_t *global_size, const size_t *group_size, uint32_t alternative_count,
    ur_kernel_handle_t *alternatives) {
    return core_command_buffer_append_kernel_launch_with_args_exp(
        append, kernel, dimensions, offset, global_size, group_size, 0, NULL, alternative_count,
        alternatives);
}

ur_result_t core_kernel_get_suggested_local_work_size(ur_kernel_handle_t kernel,
                                                      ur_queue_handle_t queue, uint32_t dimensions,
                                                      const size_t *offset,
                                                      const size_t *global_size,
                                                      size_t *suggestion) {
    return core_kernel_get_suggested_local_work_size_with_args(kernel, queue, dimensions, offset,
                                                               global_size, 0, NULL, suggestion);
}
