// Recording launches, and updating them by recording them again.
#include "adapters/core/code/given_arguments.h"
#include "adapters/core/code/grid.h"
#include "adapters/core/commands/launch.h"
#include "adapters/core/graph/command_buffer.h"

#include <stdlib.h>

// All that an update can change.
struct launch_state {
    ur_kernel_handle_t kernel;
    struct argument_store arguments;
    uint32_t dimensions;
    size_t offset[3];
    size_t global_size[3];
    size_t group_size[3];
    bool has_group_size;
};

struct launch_source {
    struct launch_state state;
    uint32_t kernel_count;
    ur_kernel_handle_t kernels[]; // Held: the first kernel, then its alternatives.
};

void launch_source_destroy(struct launch_source *source) {
    if (source) {
        argument_store_deinit(&source->state.arguments);
        for (uint32_t i = 0; i < source->kernel_count; i++) {
            kernel_drop(source->kernels[i]);
        }
        free(source);
    }
}

// Null sizes stay as they are, except that a new global size frees the group size.
static void set_range(struct launch_state *state, uint32_t dimensions, const size_t *offset,
                      const size_t *global_size, const size_t *group_size) {
    state->dimensions = dimensions;
    if (offset) {
        grid_pad(state->offset, offset, dimensions, 0);
    }
    if (global_size) {
        grid_pad(state->global_size, global_size, dimensions, 1);
    }
    if (global_size || group_size) {
        grid_pad(state->group_size, group_size, dimensions, 1);
        state->has_group_size = group_size != NULL;
    }
}

static ur_result_t record(node_t node, struct launch_state *state) {
    struct target target = node_target(node);
    struct launch_request request = {
        .kernel = state->kernel,
        .dimensions = state->dimensions,
        .offset = state->offset,
        .global_size = state->global_size,
        .group_size = state->has_group_size ? state->group_size : NULL,
    };
    return launch_submit_stored(&target, &request, &state->arguments);
}

static ur_result_t start_source(node_t node, ur_kernel_handle_t kernel,
                                struct given_arguments given, uint32_t alternative_count,
                                const ur_kernel_handle_t *alternatives) {
    size_t count = (size_t)alternative_count + 1;
    struct launch_source *source = calloc(1, sizeof *source + count * sizeof(ur_kernel_handle_t));
    if (!source) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i < count; i++) {
        source->kernels[i] = i == 0 ? kernel : alternatives[i - 1];
        object_hold(&source->kernels[i]->object);
    }
    source->kernel_count = count;
    source->state.kernel = kernel;
    node->launch = source;
    return given_arguments_store(kernel, given, &source->state.arguments);
}

ur_result_t core_command_buffer_append_kernel_launch_with_args_exp(
    struct append *append, ur_kernel_handle_t kernel, uint32_t dimensions, const size_t *offset,
    const size_t *global_size, const size_t *group_size, uint32_t argument_count,
    const ur_exp_kernel_arg_properties_t *arguments, uint32_t alternative_count,
    ur_kernel_handle_t *alternatives) {
    node_t node = append->node;
    TRY(start_source(node, kernel, (struct given_arguments){argument_count, arguments},
                     alternative_count, alternatives));
    set_range(&node->launch->state, dimensions, offset, global_size, group_size);
    return record(node, &node->launch->state);
}

typedef ur_exp_command_buffer_update_kernel_launch_desc_t update_t;

static bool may_launch(const struct launch_source *source, ur_kernel_handle_t kernel) {
    for (uint32_t i = 0; i < source->kernel_count; i++) {
        if (source->kernels[i] == kernel) {
            return true;
        }
    }
    return false;
}

static ur_result_t check_update(ur_exp_command_buffer_handle_t buffer, const update_t *update) {
    node_t node = update->hCommand;
    if (!object_is_live(node, HANDLE_EXP_COMMAND_BUFFER_COMMAND) || node->owner != buffer ||
        !node->launch) {
        return fail(UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP,
                    "the command to update is not a launch of this command buffer");
    }
    if (update->hNewKernel && !may_launch(node->launch, update->hNewKernel)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the new kernel was not among the alternatives when the launch was appended");
    }
    if (update->newWorkDim != node->launch->state.dimensions &&
        (!update->pNewGlobalWorkSize || !update->pNewGlobalWorkOffset)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "going from %u dimensions to %u takes a new global size and a new offset",
                    node->launch->state.dimensions, update->newWorkDim);
    }
    if ((update->numNewValueArgs > 0 && !update->pNewValueArgList) ||
        (update->numNewPointerArgs > 0 && !update->pNewPointerArgList) ||
        (update->numNewMemObjArgs > 0 && !update->pNewMemObjArgList)) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER,
                    "a list of new arguments is null, and its count is not 0");
    }
    return UR_RESULT_SUCCESS;
}

// A value without bytes is local memory.
static ur_result_t set_value(struct argument_store *arguments,
                             const ur_exp_command_buffer_update_value_arg_desc_t *given) {
    return given->pNewValueArg
               ? argument_store_set(arguments, given->argIndex, ARGUMENT_VALUE, given->pNewValueArg,
                                    given->argSize)
               : argument_store_set_local(arguments, given->argIndex, given->argSize);
}

// Unlike urKernelSetArgPointer, an update gives the pointer's address.
static ur_result_t set_pointer(struct argument_store *arguments, uint32_t index,
                               const void *address) {
    const void *null = NULL;
    return argument_store_set(arguments, index, ARGUMENT_POINTER,
                              address ? address : (const void *)&null, sizeof null);
}

static ur_result_t set_buffer(struct argument_store *arguments,
                              const ur_exp_command_buffer_update_memobj_arg_desc_t *given) {
    if (given->hNewMemObjArg && !object_is_live(given->hNewMemObjArg, HANDLE_MEM)) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the new argument %u is not a buffer, or has been released", given->argIndex);
    }
    return argument_store_set_memory(arguments, given->argIndex, given->hNewMemObjArg,
                                     given->pProperties);
}

// The arguments of `state` then need their deinit. It starts as a shallow copy of the node's.
static ur_result_t apply(const update_t *update, struct launch_state *state) {
    struct argument_store *earlier = &update->hCommand->launch->state.arguments;
    if (update->hNewKernel && update->hNewKernel != state->kernel) {
        state->kernel = update->hNewKernel;
        earlier = &state->kernel->arguments;
    }
    TRY(argument_store_copy(earlier, &state->arguments));
    for (uint32_t i = 0; i < update->numNewValueArgs; i++) {
        TRY(set_value(&state->arguments, &update->pNewValueArgList[i]));
    }
    for (uint32_t i = 0; i < update->numNewPointerArgs; i++) {
        TRY(set_pointer(&state->arguments, update->pNewPointerArgList[i].argIndex,
                        update->pNewPointerArgList[i].pNewPointerArg));
    }
    for (uint32_t i = 0; i < update->numNewMemObjArgs; i++) {
        TRY(set_buffer(&state->arguments, &update->pNewMemObjArgList[i]));
    }
    set_range(state, update->newWorkDim, update->pNewGlobalWorkOffset, update->pNewGlobalWorkSize,
              update->pNewLocalWorkSize);
    return record(update->hCommand, state);
}

// Leaves the launch as it was when the new one is refused.
static ur_result_t update_launch(const update_t *update) {
    node_t node = update->hCommand;
    ur_context_handle_t context = node->owner->context;
    if (node->owner->is_being_submitted && !ARRAY_RESERVE(&node->owner->replaced, 1)) {
        return fail_out_of_memory();
    }
    struct recording earlier = node->recording;
    node->recording = (struct recording){0};
    struct launch_state state = node->launch->state;
    ur_result_t result = apply(update, &state);
    if (result != UR_RESULT_SUCCESS) {
        argument_store_deinit(&state.arguments);
        recording_deinit(&node->recording, context);
        node->recording = earlier;
        return result;
    }
    argument_store_deinit(&node->launch->state.arguments);
    if (node->owner->is_being_submitted) {
        ARRAY_PUSH(&node->owner->replaced, earlier);
    } else {
        recording_deinit(&earlier, context);
    }
    node->launch->state = state;
    node->is_prepared = node->owner->is_prepared = false;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_update_kernel_launch_exp(ur_exp_command_buffer_handle_t buffer,
                                                         uint32_t count, const update_t *updates) {
    SCOPED_LOCK(&buffer->lock);
    TRY(command_buffer_check_updatable(buffer));
    for (uint32_t i = 0; i < count; i++) {
        TRY(check_update(buffer, &updates[i]));
        TRY(update_launch(&updates[i]));
    }
    return UR_RESULT_SUCCESS;
}
