#include "adapters/translator/process.h"

#include "util/process.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_SIGNAL_STATUS 128

// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer asks this.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void) {
    return 1;
}

void stop(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void require_memory(bool has_failed) {
    if (has_failed) {
        stop("the translator is out of memory");
    }
}

const char *string_of(const char *format, ...) {
    char *string;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&string, format, values);
    va_end(values);
    require_memory(length < 0);
    return string;
}

const char *string_of_span(struct span span) {
    return string_of("%.*s", SPAN_FORMAT(span));
}

const char *string_of_text(const struct text *text) {
    require_memory(text->failed);
    return text_string(text);
}

bool starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

bool is_symbol_part(const char *string) {
    const char *end = string;
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    return end > string && *end == '\0';
}

struct text run_filter(const char *const *arguments, const struct text *input,
                       const char *failure) {
    struct text output = {0};
    struct text messages = {0};
    int status = process_run(arguments, input, &output, &messages);
    if (status < 0) {
        stop("cannot run %s: %s", arguments[0], strerror(-status));
    }
    // A crash prints only a stack, and a plea to report it.
    if (status > FIRST_SIGNAL_STATUS) {
        stop("%s: %s ended with the signal \"%s\"", failure, arguments[0],
             strsignal(status - FIRST_SIGNAL_STATUS));
    }
    if (status > 0) {
        stop("%s: %s ended with status %d\n%s", failure, arguments[0], status,
             text_string(&messages));
    }
    return output;
}
