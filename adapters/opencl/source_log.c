#include "adapters/opencl/source_log.h"

#include <stdlib.h>
#include <string.h>

static const char whole_text[] = "<kernel>:";
static const char directive[] = "#line ";

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

static void add_place(const char *source, unsigned long wanted, struct text *log) {
    const char *file = whole_text;
    size_t file_length = strlen(whole_text) - 1;
    unsigned long number = 1;
    for (unsigned long passed = 1; passed < wanted && *source; passed++) {
        number++;
        if (strncmp(source, directive, strlen(directive)) == 0) {
            char *rest;
            number = strtoul(source + strlen(directive), &rest, 10);
            if (strncmp(rest, " \"", 2) == 0) {
                file = rest + 2;
                file_length = strcspn(file, "\"\n");
            }
        }
        source = next_line(source);
    }
    text_format(log, "%.*s:%lu", (int)file_length, file, number);
}

void opencl_relocate_log(const char *raw, const char *source, struct text *log) {
    for (const char *line = raw; *line; line = next_line(line)) {
        if (strncmp(line, whole_text, strlen(whole_text)) == 0) {
            char *rest;
            add_place(source, strtoul(line + strlen(whole_text), &rest, 10), log);
            line = rest;
        }
        text_append(log, line, (size_t)(next_line(line) - line));
    }
}
