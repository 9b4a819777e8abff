#include "adapters/level_zero/step.h"

#include "util/numbers.h"

#include <string.h>

// A longer copy gains nothing, and the driver may have a faster way for it than a kernel.
#define MAX_COPY_BYTES (1U << 20)
#define MAX_ARGUMENTS 128

// The first words of a step. A fill's pattern follows, or a launch's arguments and then their
// values, each from the start of a word.
struct step {
    size_t word_count;
    size_t kind;
    union {
        struct {
            struct backend_function *function;
            uint64_t serial;
            size_t group_size[3];
            size_t group_count[3];
            size_t offset[3];
            size_t argument_count;
        };
        struct {
            void *to;
            void *from;
            size_t size;
            size_t pattern_size;
        };
    };
};

_Static_assert(sizeof(struct step) % sizeof(uint64_t) == 0, "data starts at a word");
_Static_assert(sizeof(struct argument) == sizeof(uint64_t), "an argument has no padding");

static size_t words_for(size_t bytes) {
    return divide_up(bytes, sizeof(uint64_t));
}

static void add_bytes(struct step_words *words, const void *bytes, size_t size) {
    size_t count = words_for(size);
    if (count > 0 && ARRAY_RESERVE(words, count)) {
        words->items[words->count + count - 1] = 0; // The padding is compared too.
        memcpy(&words->items[words->count], bytes, size);
        words->count += count;
    }
}

// Intel's driver flushes the caches of images only between the commands of an immediate list.
static bool describe_launch(const struct launch *launch, struct step *step,
                            struct step_words *words) {
    if (launch->cooperative || launch->argument_count > MAX_ARGUMENTS) {
        return false;
    }
    step->function = launch->function;
    step->serial = launch->function->serial;
    memcpy(step->group_size, launch->group_size, sizeof step->group_size);
    memcpy(step->group_count, launch->group_count, sizeof step->group_count);
    memcpy(step->offset, launch->offset, sizeof step->offset);
    step->argument_count = launch->argument_count;
    add_bytes(words, launch->arguments, launch->argument_count * sizeof *launch->arguments);
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        if (launch->arguments[i].kind == ARGUMENT_OBJECT) {
            return false;
        }
        add_bytes(words, launch->values[i], argument_value_size(launch->arguments[i]));
    }
    return true;
}

static bool is_on_device(const struct backend_device *device, const struct operand *operand) {
    return operand->type == UR_USM_TYPE_DEVICE && operand->device == device;
}

static bool describe(const struct backend_device *device, const struct command *command,
                     struct step *step, struct step_words *words) {
    const struct fill *fill = &command->fill;
    const struct copy *copy = &command->copy;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return describe_launch(&command->launch, step, words);
    case COMMAND_FILL:
        step->to = fill->to.pointer;
        step->size = fill->width * fill->height;
        step->pattern_size = fill->pattern_size;
        add_bytes(words, fill->pattern, fill->pattern_size);
        return is_on_device(device, &fill->to);
    case COMMAND_COPY:
        step->to = copy->to.pointer;
        step->from = copy->from.pointer;
        step->size = copy->width;
        return copy->height == 1 && copy->depth == 1 && copy->width <= MAX_COPY_BYTES &&
               is_on_device(device, &copy->to) && is_on_device(device, &copy->from);
    default:
        return false;
    }
}

bool step_describe(const struct backend_device *device, const struct command *command,
                   struct step_words *words) {
    struct step step;
    memset(&step, 0, sizeof step);
    words->count = 0;
    words->failed = false;
    add_bytes(words, &step, sizeof step);
    if (!describe(device, command, &step, words) || words->failed) {
        return false;
    }
    step.word_count = words->count;
    step.kind = command->kind;
    memcpy(words->items, &step, sizeof step);
    return true;
}

const uint64_t *step_next(const uint64_t *step) {
    return step + step[0];
}

// It points into the step, and into itself.
struct restored {
    struct command command;
    struct argument arguments[MAX_ARGUMENTS];
    void *values[MAX_ARGUMENTS + 1];
};

static void restore_launch(const struct step *step, const uint64_t *data,
                           struct restored *restored) {
    struct launch *launch = &restored->command.launch;
    *launch = (struct launch){.function = step->function,
                              .argument_count = (uint32_t)step->argument_count,
                              .arguments = restored->arguments,
                              .values = restored->values};
    memcpy(launch->group_size, step->group_size, sizeof step->group_size);
    memcpy(launch->group_count, step->group_count, sizeof step->group_count);
    memcpy(launch->offset, step->offset, sizeof step->offset);
    memcpy(restored->arguments, data, step->argument_count * sizeof *restored->arguments);
    data += step->argument_count;
    for (size_t i = 0; i < step->argument_count; i++) {
        restored->values[i] = (void *)data;
        data += words_for(argument_value_size(restored->arguments[i]));
    }
}

// Gives the command no more than its append reads.
static void restore(const uint64_t *words, struct restored *restored) {
    struct step step;
    memcpy(&step, words, sizeof step);
    const uint64_t *data = words + words_for(sizeof step);
    struct command *command = &restored->command;
    command->kind = (enum command_kind)step.kind;
    if (command->kind == COMMAND_LAUNCH) {
        restore_launch(&step, data, restored);
    } else if (command->kind == COMMAND_FILL) {
        command->fill = (struct fill){{.pointer = step.to}, data, step.pattern_size, step.size, 1};
    } else {
        command->copy =
            (struct copy){{.pointer = step.to}, {.pointer = step.from}, step.size, 1, 1};
    }
}

ur_result_t step_append(const uint64_t *step, struct backend_queue *queue, bool needs_event) {
    struct restored restored;
    restore(step, &restored);
    return queue_append_command(queue, &restored.command, needs_event);
}

ur_result_t step_record(const uint64_t *step, ze_command_list_handle_t list) {
    struct restored restored;
    restore(step, &restored);
    const struct fill *fill = &restored.command.fill;
    const struct copy *copy = &restored.command.copy;
    switch (restored.command.kind) {
    case COMMAND_LAUNCH:
        return launch_append(list, &restored.command.launch, &(struct ordering){0});
    case COMMAND_FILL:
        return ZE(CommandListAppendMemoryFill, list, fill->to.pointer, fill->pattern,
                  fill->pattern_size, fill->width, NULL, 0, NULL);
    default:
        return ZE(CommandListAppendMemoryCopy, list, copy->to.pointer, copy->from.pointer,
                  copy->width, NULL, 0, NULL);
    }
}
