// The value of YOKE_LEVEL_ZERO_ADAPTER and of `yoke run --level-zero`. Thread-safe.
#ifndef YOKE_UTIL_LEVEL_ZERO_CHOICE_H
#define YOKE_UTIL_LEVEL_ZERO_CHOICE_H

#include "util/span.h"

#include <string.h>
#include <sys/stat.h>

#define LEVEL_ZERO_CHOICE_FORMS "oneapi, yoke or the path of a folder"

enum level_zero_choice {
    LEVEL_ZERO_MALFORMED,
    LEVEL_ZERO_OF_ONEAPI, // That of the client's own oneAPI, and else Yoke's.
    LEVEL_ZERO_OF_YOKE,
    LEVEL_ZERO_OF_FOLDER, // The text names it.
};

static inline enum level_zero_choice level_zero_choice_parse(const char *text) {
    struct span word = span_of(text);
    if (span_is(word, "oneapi") || span_is(word, "intel")) {
        return LEVEL_ZERO_OF_ONEAPI;
    }
    if (span_is(word, "yoke")) {
        return LEVEL_ZERO_OF_YOKE;
    }
    struct stat status;
    bool is_folder = strchr(text, '/') && stat(text, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? LEVEL_ZERO_OF_FOLDER : LEVEL_ZERO_MALFORMED;
}

#endif
