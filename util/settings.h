// Reads the variables of settings.def. Each call reads the environment afresh, so keep these off
// the hot path. Thread-safe while nobody changes the environment.
#ifndef YOKE_UTIL_SETTINGS_H
#define YOKE_UTIL_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum setting {
#define SETTING(name, type, fallback, trust, help) SETTING_##name,
#include "util/settings.def"
#undef SETTING
    SETTING_COUNT
};

struct setting_description {
    const char *name;
    const char *type;
    const char *fallback;
    const char *help;
};

const struct setting_description *setting_describe(enum setting setting);

// An unset, empty or blank variable has its default. So has a malformed one, after one message on
// stderr that names the variable and the bad part. Text is never null, and is not the caller's.
const char *setting_text(enum setting setting);
bool setting_boolean(enum setting setting);
// A NUMBER, or a SIZE in bytes, such as 512M or 2GiB.
uint64_t setting_number(enum setting setting);

// That message, for callers that parse a TEXT setting themselves.
void setting_complain(enum setting setting, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
