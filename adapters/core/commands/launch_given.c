// The launch that carries its arguments.
#include "adapters/core/code/given_arguments.h"
#include "adapters/core/commands/launch.h"

// Apart, for its large frame.
__attribute__((noinline)) static ur_result_t launch_with_any(struct target *target,
                                                             const struct launch_request *request,
                                                             struct given_arguments given) {
    struct copied_arguments room;
    room.arguments.kinds = room.kinds;
    room.arguments.values = room.values;
    if (given.count <= ARGUMENT_COUNT_LIMIT &&
        given_arguments_borrow(request->kernel, given, &room.arguments, room.words,
                               room.memories)) {
        return launch_submit(target, request, &room.arguments);
    }
    struct argument_store store;
    ur_result_t result = given_arguments_store(request->kernel, given, &store);
    if (result == UR_RESULT_SUCCESS) {
        result = launch_submit_stored(target, request, &store);
    }
    argument_store_deinit(&store);
    return result;
}

FOLDED ur_result_t core_enqueue_kernel_launch_with_args_exp(
    struct target *target, ur_kernel_handle_t kernel, uint32_t dimensions, const size_t *offset,
    const size_t *global_size, const size_t *group_size, uint32_t count,
    const ur_exp_kernel_arg_properties_t *items,
    const ur_kernel_launch_ext_properties_t *properties) {
    struct launch_request request = {kernel,      dimensions, offset,
                                     global_size, group_size, properties};
    struct given_arguments given = {count, items};
    struct word_arguments room;
    struct memory_argument memories[FEW_ARGUMENTS];
    room.arguments.kinds = room.kinds;
    room.arguments.values = room.values;
    return count <= FEW_ARGUMENTS &&
                   given_arguments_borrow(kernel, given, &room.arguments, room.words, memories)
               ? launch_submit(target, &request, &room.arguments)
               : launch_with_any(target, &request, given);
}
