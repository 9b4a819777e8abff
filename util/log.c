#include "util/log.h"

#include "util/file.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/span.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

static const char *const level_names[] = {"DEBUG", "INFO", "WARNING", "ERROR", "QUIET"};

static struct {
    struct mutex lock;
    // The lower of the two levels, so that an unwanted message costs one load.
    _Atomic ur_logger_level_t threshold;
    const char *name;
    struct log_output output;
    ur_logger_callback_t callback;
    void *user_data;
    ur_logger_level_t callback_level;
} state = {
    .threshold = UR_LOGGER_LEVEL_QUIET,
    .name = "YOKE",
    .output = {.level = UR_LOGGER_LEVEL_QUIET},
    .callback_level = UR_LOGGER_LEVEL_QUIET,
};

static void update_threshold(void) {
    ASSERT_LOCKED(&state.lock);
    bool callback_wants_more = state.callback && state.callback_level < state.output.level;
    state.threshold = callback_wants_more ? state.callback_level : state.output.level;
}

static void replace_stream(struct log_output *output, FILE *stream) {
    if (output->stream && output->stream != stdout && output->stream != stderr) {
        fclose(output->stream);
    }
    output->stream = stream;
}

static bool parse_level(struct span word, ur_logger_level_t *level) {
    word = span_is(word, "warn") ? span_of("warning") : word;
    for (size_t i = 0; i < COUNT_OF(level_names); i++) {
        if (span_is(word, level_names[i])) {
            *level = (ur_logger_level_t)i;
            return true;
        }
    }
    return false;
}

static void open_file(enum setting setting, struct span name, struct log_output *output) {
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%.*s", SPAN_FORMAT(name));
    // Appending lets several libraries, and several processes, share one file.
    FILE *file = fopen(path, "ae");
    if (!file) {
        setting_complain(setting, "cannot write to \"%s\" (%s); using stderr", path,
                         strerror(errno));
    }
    replace_stream(output, file ? file : stderr);
}

// Takes one option off `options`. Commas may separate them, except after the name of a file.
static bool parse_option(enum setting setting, struct span *options, struct log_output *output) {
    struct span key = span_take(options, ":=,");
    if (key.length == 0 || parse_level(key, &output->level)) {
        return true;
    }
    struct span value = span_take(options, ":=,");
    if (span_is(key, "level")) {
        return parse_level(value, &output->level);
    }
    if (span_is(key, "flush")) {
        // Every line is flushed, which satisfies any level.
        return parse_level(value, &(ur_logger_level_t){UR_LOGGER_LEVEL_DEBUG});
    }
    if (span_is(key, "fileline")) {
        return span_to_boolean(value, &output->with_file_and_line);
    }
    if (span_is(key, "output") && (span_is(value, "stdout") || span_is(value, "stderr"))) {
        replace_stream(output, span_is(value, "stdout") ? stdout : stderr);
        return true;
    }
    if (span_is(key, "output") && span_is(value, "file") && options->length > 0) {
        open_file(setting, span_take(options, ""), output);
        return true;
    }
    return false;
}

static void parse_options(enum setting setting, const char *text, struct log_output *output) {
    for (struct span rest = span_of(text); rest.length > 0;) {
        struct span part = span_take(&rest, ";");
        for (struct span options = part; options.length > 0;) {
            if (!parse_option(setting, &options, output)) {
                setting_complain(setting,
                                 "ignoring \"%.*s\"; the options are level:debug|info|warning|"
                                 "error|quiet, flush:LEVEL, fileline:on|off and "
                                 "output:stdout|stderr|file,PATH",
                                 SPAN_FORMAT(part));
                break;
            }
        }
    }
}

void log_output_open(struct log_output *output, enum setting setting) {
    replace_stream(output, NULL);
    *output = (struct log_output){.level = UR_LOGGER_LEVEL_QUIET, .stream = stderr};
    parse_options(setting, setting_describe(setting)->fallback, output);
    parse_options(setting, setting_text(setting), output);
}

bool log_output_write(const struct log_output *output, const char *text, size_t size) {
    flockfile(output->stream);
    fflush(output->stream);
    bool is_written = file_write_all(fileno(output->stream), text, size);
    funlockfile(output->stream);
    return is_written;
}

void log_open(const char *name, enum setting setting) {
    struct log_output output = {0};
    log_output_open(&output, setting);

    SCOPED_LOCK(&state.lock);
    replace_stream(&state.output, NULL);
    state.name = name;
    state.output = output;
    update_threshold();
}

void log_set_callback(ur_logger_callback_t callback, void *user_data, ur_logger_level_t level) {
    SCOPED_LOCK(&state.lock);
    state.callback = callback;
    state.user_data = user_data;
    state.callback_level = level;
    update_threshold();
}

void log_set_callback_level(ur_logger_level_t level) {
    SCOPED_LOCK(&state.lock);
    state.callback_level = level;
    update_threshold();
}

void log_write(ur_logger_level_t level, const char *file, int line, const char *format, ...) {
    if (level >= UR_LOGGER_LEVEL_QUIET ||
        level < atomic_load_explicit(&state.threshold, memory_order_relaxed)) {
        return;
    }
    int callers_errno = errno;
    char message[4096];
    mutex_lock(&state.lock);
    int used = snprintf(message, sizeof message, "<%.64s>[%s]: ", state.name, level_names[level]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    va_end(arguments);
    if (level >= state.output.level) {
        char whole[sizeof message + 256];
        int size = state.output.with_file_and_line
                       ? snprintf(whole, sizeof whole, "%s <%.200s:%d>\n", message, file, line)
                       : snprintf(whole, sizeof whole, "%s\n", message);
        log_output_write(&state.output, whole, (size_t)size);
    }
    ur_logger_callback_t callback = level >= state.callback_level ? state.callback : NULL;
    void *user_data = state.user_data;
    mutex_unlock(&state.lock);

    // Outside the lock, because the callback may call the API.
    if (callback) {
        callback(level, message, user_data);
    }
    errno = callers_errno;
}
