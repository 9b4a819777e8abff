#include "layers/tracing/call_list.h"

#include "layers/tracing/identity.h"
#include "layers/tracing/kernels.h"
#include "layers/tracing/output.h"
#include "layers/tracing/print.h"
#include "layers/tracing/thread.h"

#include <inttypes.h>
#include <string.h>

void call_list_start(void) {
    struct text heading = {0};
    identity_add_heading(&heading, "calls");
    text_add(&heading, "# start (s), thread, duration (us), call\n");
    output_append(heading.data, heading.size);
    text_deinit(&heading);
}

// Where the call's argument of that name is, or null if it has none.
static const void *find_argument(const struct call *call, const char *name) {
    const struct print_function *function = &print_functions[call->function];
    for (unsigned i = 0; i < function->count; i++) {
        if (strcmp(print_names + print_members[function->first + i].name, name) == 0) {
            return ((const void *const *)call->params)[i];
        }
    }
    return NULL;
}

static bool decode_kernel(struct text *text, ur_kernel_handle_t kernel) {
    const char *name = kernels_name(kernel);
    if (name) {
        text_format(text, "%p (%s)", (void *)kernel, name);
    }
    return name != NULL;
}

static bool decode_work_size(struct text *text, const size_t *sizes, const uint32_t *dimensions) {
    if (!sizes || !dimensions || *dimensions < 1 || *dimensions > 3) {
        return false;
    }
    for (uint32_t i = 0; i < *dimensions; i++) {
        text_format(text, "%s%zu", i == 0 ? "{" : ", ", sizes[i]);
    }
    text_add(text, "}");
    return true;
}

static bool decode_bytes(struct text *text, const void *bytes, const size_t *size) {
    if (!bytes || !size) {
        return false;
    }
    text_format(text, "%p (", bytes);
    kernels_add_value(text, bytes, *size);
    text_add(text, ")");
    return true;
}

static bool decode(struct text *text, const struct print_member *parameter, const void *value,
                   const void *context) {
    const struct call *call = context;
    const char *name = print_names + parameter->name;
    if (parameter->type == print_type_of_kernel_handle && parameter->indirections == 0) {
        return decode_kernel(text, *(const ur_kernel_handle_t *)value);
    }
    // A call that was refused may have been refused for these very sizes.
    if (call->result != UR_RESULT_SUCCESS || parameter->indirections != 1) {
        return false;
    }
    const void *pointer = *(const void *const *)value;
    if (strstr(name, "WorkSize") || strstr(name, "WorkOffset")) {
        const uint32_t *dimensions = find_argument(call, "workDim");
        return decode_work_size(text, pointer,
                                dimensions ? dimensions : find_argument(call, "numWorkDim"));
    }
    if (strcmp(name, "pArgValue") == 0) {
        return decode_bytes(text, pointer, find_argument(call, "argSize"));
    }
    return strcmp(name, "pPattern") == 0 &&
           decode_bytes(text, pointer, find_argument(call, "patternSize"));
}

static void add_kernel_arguments(struct text *line, const struct call *call) {
    switch (print_functions[call->function].exported_id) {
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH:
    case UR_FUNCTION_COMMAND_BUFFER_APPEND_KERNEL_LAUNCH_EXP:
        text_add(line, " with ");
        kernels_add_arguments(line, *(const ur_kernel_handle_t *)find_argument(call, "hKernel"));
        break;
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP:
    case UR_FUNCTION_COMMAND_BUFFER_APPEND_KERNEL_LAUNCH_WITH_ARGS_EXP:
        // A call that was refused may have been refused for a value's address or size.
        if (call->result == UR_RESULT_SUCCESS) {
            text_add(line, " with ");
            kernels_add_carried(
                line, *(const uint32_t *)find_argument(call, "numArgs"),
                *(const ur_exp_kernel_arg_properties_t *const *)find_argument(call, "pArgs"));
        }
        break;
    default:
        break;
    }
}

void call_list_add(const struct call *call) {
    struct thread *thread = thread_current();
    if (!thread) {
        return;
    }
    struct print_options options = {
        .outputs = call->result == UR_RESULT_SUCCESS ? OUTPUTS_WRITTEN : OUTPUTS_UNWRITTEN,
        .is_parsable = true,
        .override = decode,
        .context = call,
    };
    uint64_t start = (call->begin - tracing.origin) / 1000;
    uint64_t duration = call->end - call->begin;
    struct text line = {0};
    text_format(&line, "%" PRIu64 ".%06" PRIu64 " %d %6" PRIu64 ".%03" PRIu64 " %s(",
                start / 1000000, start % 1000000, thread->id, duration / 1000, duration % 1000,
                print_function_name(call->function));
    print_arguments(&line, call->function, call->params, &options);
    text_add(&line, ")");
    add_kernel_arguments(&line, call);
    text_add(&line, " -> ");
    print_result(&line, call->result);
    text_add(&line, "\n");
    if (!line.failed) {
        output_append(line.data, line.size);
    }
    text_deinit(&line);
}
