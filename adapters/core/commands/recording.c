#include "adapters/core/commands/recording.h"

#include "adapters/core/code/arguments.h"
#include "adapters/core/code/kernel.h"
#include "adapters/core/schedule/retire.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

void recording_deinit(struct recording *recording, ur_context_handle_t context) {
    ARRAY_FOR_EACH(buffer, &recording->buffers) {
        (void)core_mem_release(*buffer);
    }
    ARRAY_FOR_EACH(block, &recording->blocks) {
        free(*block);
    }
    if (recording->scratch) {
        retire_scratch(context, recording->scratch);
    }
    if (recording->kernel) {
        kernel_drop(recording->kernel);
    }
    if (recording->program) {
        program_drop(recording->program);
    }
    ARRAY_DEINIT(&recording->commands);
    ARRAY_DEINIT(&recording->buffers);
    ARRAY_DEINIT(&recording->uses);
    ARRAY_DEINIT(&recording->blocks);
    *recording = (struct recording){0};
}

static char *add_block(struct recording *recording, size_t size) {
    char *block = malloc(size);
    if (!ARRAY_PUSH(&recording->blocks, block)) {
        free(block);
        return NULL;
    }
    return block;
}

static size_t padded(size_t size) {
    return align_up(size, ARGUMENT_ALIGNMENT);
}

// Copies to `*cursor`, and moves it on.
static void *put(char **cursor, const void *bytes, size_t size) {
    char *place = memcpy(*cursor, bytes, size);
    *cursor += padded(size);
    return place;
}

static ur_result_t keep_launch(struct recording *recording, struct launch *launch) {
    uint32_t count = launch->argument_count;
    size_t table_size = padded((count + 1) * sizeof(void *));
    size_t size = table_size + padded(count * sizeof(struct argument));
    for (uint32_t i = 0; i < count; i++) {
        size += padded(argument_value_size(launch->arguments[i]));
    }
    char *cursor = add_block(recording, size);
    if (!cursor) {
        return fail_out_of_memory();
    }
    void **values = (void **)cursor;
    cursor += table_size;
    launch->arguments = put(&cursor, launch->arguments, count * sizeof(struct argument));
    for (uint32_t i = 0; i < count; i++) {
        values[i] = put(&cursor, launch->values[i], argument_value_size(launch->arguments[i]));
    }
    launch->values = values;
    if (launch->frame) {
        INVARIANT(count > 0); // The frame is the last argument.
        launch->frame = values[count - 1];
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t keep_pattern(struct recording *recording, struct fill *fill) {
    char *pattern = add_block(recording, fill->pattern_size);
    if (!pattern) {
        return fail_out_of_memory();
    }
    fill->pattern = memcpy(pattern, fill->pattern, fill->pattern_size);
    return UR_RESULT_SUCCESS;
}

// Makes it point to nothing of the call's.
static ur_result_t keep_command(struct recording *recording, struct command *command) {
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return keep_launch(recording, &command->launch);
    case COMMAND_FILL:
        return keep_pattern(recording, &command->fill);
    case COMMAND_COPY:
    case COMMAND_PREFETCH:
    case COMMAND_ADVISE:
    case COMMAND_HOST_TASK:
    case COMMAND_GRAPH:
        return UR_RESULT_SUCCESS;
    default:
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "neither a command buffer nor a graph can hold this kind of command");
    }
}

ur_result_t recording_add_commands(struct recording *recording, const struct command *commands,
                                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct command command = commands[i];
        TRY(keep_command(recording, &command));
        ARRAY_PUSH(&recording->commands, command);
    }
    return recording->commands.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t recording_add_buffer(struct recording *recording, ur_mem_handle_t buffer) {
    return ARRAY_PUSH(&recording->buffers, buffer) ? core_mem_retain(buffer) : fail_out_of_memory();
}

void recording_hold_kernel(struct recording *recording, ur_kernel_handle_t kernel) {
    INVARIANT(!recording->kernel);
    object_hold(&kernel->object);
    recording->kernel = kernel;
}

void recording_hold_program(struct recording *recording, ur_program_handle_t program) {
    INVARIANT(!recording->program);
    object_hold(&program->object);
    recording->program = program;
}
