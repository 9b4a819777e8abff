#include "layers/validation/report.h"

#include "ur_names.h"
#include "util/error.h"
#include "util/log.h"
#include "util/numbers.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

// Out of the way of most programs' own.
#define EXIT_REPORTED 99

static struct log_output output;
static bool is_fatal;

void report_start(void) {
    log_output_open(&output, SETTING_UR_LOG_VALIDATION);
    is_fatal = setting_boolean(SETTING_YOKE_VALIDATE_FATAL);
}

// The run that a report ends always says why.
static bool is_wanted(const char *harmless_if) {
    return is_fatal || (harmless_if ? UR_LOGGER_LEVEL_WARN : UR_LOGGER_LEVEL_ERROR) >= output.level;
}

// One write while there is memory, so that reports of several threads and processes do not mix.
static void emit(const char *harmless_if, const char *headline, const char *details) {
    if (is_wanted(harmless_if)) {
        const char *const parts[] = {harmless_if ? "<VALIDATION>[WARNING]: "
                                                 : "<VALIDATION>[ERROR]: ",
                                     headline,
                                     details,
                                     harmless_if ? "\n    this may be harmless, if " : "",
                                     harmless_if ? harmless_if : "",
                                     "\n"};
        struct text whole = {0};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            text_add(&whole, parts[i]);
        }
        for (size_t i = 0; whole.failed && i < COUNT_OF(parts); i++) {
            log_output_write(&output, parts[i], strlen(parts[i]));
        }
        log_output_write(&output, whole.data, whole.failed ? 0 : whole.size);
        text_deinit(&whole);
    }
    if (is_fatal) {
        // Not exit(): this may be an exit handler already, and others would call the layer.
        fflush(stdout);
        _exit(EXIT_REPORTED);
    }
}

static void add_event(struct text *text, const char *name, const char *verb,
                      const struct site *site) {
    if (site) {
        text_format(text, "\n    %s was %s by %s in ", name, verb, site_call(site));
        site_describe(text, site);
    }
}

static void report_call(const char *harmless_if, const struct call *call, ur_result_t code,
                        const struct history *history, const char *headline) {
    if (!is_wanted(harmless_if)) {
        return;
    }
    int callers_errno = errno;
    struct text details = {0};
    if (code != UR_RESULT_SUCCESS) {
        text_format(&details, " [%s]", result_name(code));
    }
    const struct site *here = site_of(call, SITE_THOROUGH);
    if (here) {
        text_add(&details, "\n    called in ");
        site_describe(&details, here);
    }
    for (; history; history = history->other) {
        add_event(&details, history->name, "made", history->made);
        add_event(&details, history->name, "released", history->released);
    }
    emit(harmless_if, headline, text_string(&details));
    text_deinit(&details);
    errno = callers_errno;
}

struct headline {
    char text[sizeof error_last()->message];
};

static struct headline headline_of(const struct call *call, const char *format, va_list arguments) {
    struct headline headline;
    size_t used = (size_t)snprintf(headline.text, sizeof headline.text, "%.128s: ", call->name);
    vsnprintf(headline.text + used, sizeof headline.text - used, format, arguments);
    return headline;
}

void report_refusal(const struct call *call, ur_result_t code, const struct history *history,
                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct headline headline = headline_of(call, format, arguments);
    va_end(arguments);
    report_call(NULL, call, code, history, headline.text);
    error_record(code, 0, "%s", headline.text);
}

void report_warning(const struct call *call, const char *harmless_if, const struct history *history,
                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct headline headline = headline_of(call, format, arguments);
    va_end(arguments);
    report_call(harmless_if, call, UR_RESULT_SUCCESS, history, headline.text);
}

void report_text(const struct text *text, const char *harmless_if) {
    emit(harmless_if, text_string(text),
         text->failed ? "\n    (cut short: out of host memory)" : "");
}
