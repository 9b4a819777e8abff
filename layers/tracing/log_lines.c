#include "layers/tracing/log_lines.h"

#include "layers/tracing/output.h"
#include "layers/tracing/print.h"
#include "util/log.h"

#include <errno.h>
#include <string.h>

static struct log_output output;
static atomic_bool has_failed;

bool log_lines_start(bool by_default) {
    const char *fallback = setting_describe(SETTING_UR_LOG_TRACING)->fallback;
    if (!by_default && setting_text(SETTING_UR_LOG_TRACING) == fallback) {
        return false;
    }
    log_output_open(&output, SETTING_UR_LOG_TRACING);
    has_failed = false;
    return output.level <= UR_LOGGER_LEVEL_INFO;
}

// Its level is not "info" by default.
bool log_lines_are_oneapis(void) {
    const char *options = setting_text(SETTING_UR_LOG_TRACING);
    return options != setting_describe(SETTING_UR_LOG_TRACING)->fallback &&
           (strstr(options, "level:info") || strstr(options, "level:debug"));
}

// Takes the text.
static void write_line(struct text *line) {
    if (!line->failed && !has_failed && !log_output_write(&output, line->data, line->size) &&
        !atomic_exchange(&has_failed, true)) {
        output_complain("UR_LOG_TRACING: cannot write the log (%s); it ends here", strerror(errno));
    }
    text_deinit(line);
}

void log_lines_begin(const struct call *call) {
    struct text line = {0};
    text_format(&line, "   ---> %s\n", print_function_name(call->function));
    write_line(&line);
}

void log_lines_end(const struct call *call) {
    struct print_options options = {
        .outputs = call->result == UR_RESULT_SUCCESS ? OUTPUTS_WRITTEN : OUTPUTS_UNWRITTEN,
    };
    struct text line = {0};
    text_format(&line, "   <--- %s(", print_function_name(call->function));
    print_arguments(&line, call->function, call->params, &options);
    text_add(&line, ") -> ");
    print_result(&line, call->result);
    text_add(&line, ";\n");
    write_line(&line);
}
