#include "util/settings.h"

#include "util/hash.h"
#include "util/span.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum trust {
    PLAIN,
    GUARDED,
};

static const struct {
    struct setting_description description;
    enum trust trust;
} settings[SETTING_COUNT] = {
#define SETTING(name, type, fallback, trust, help) {{#name, #type, fallback, help}, trust},
#include "util/settings.def"
#undef SETTING
};

const struct setting_description *setting_describe(enum setting setting) {
    return &settings[setting].description;
}

const char *setting_text(enum setting setting) {
    const char *name = settings[setting].description.name;
    const char *value = settings[setting].trust == GUARDED ? secure_getenv(name) : getenv(name);
    return value && span_of(value).length > 0 ? value : settings[setting].description.fallback;
}

void setting_complain(enum setting setting, const char *format, ...) {
    // Settings are read again and again, so recent complaints are remembered and not repeated.
    enum {
        REMEMBERED = 61
    };
    static _Atomic uint64_t recent[REMEMBERED];

    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    uint64_t hash = hash_bytes(HASH_START + setting, message, strlen(message));
    if (atomic_exchange(&recent[hash % REMEMBERED], hash) != hash) {
        fprintf(stderr, "yoke: %s: %s\n", settings[setting].description.name, message);
    }
}

static void complain_of_value(enum setting setting, struct span value, const char *expected) {
    setting_complain(setting, "\"%.*s\" is not %s; using the default, %s", SPAN_FORMAT(value),
                     expected, settings[setting].description.fallback);
}

bool setting_boolean(enum setting setting) {
    struct span text = span_of(setting_text(setting));
    bool value = false;
    if (!span_to_boolean(text, &value)) {
        complain_of_value(setting, text, "on or off");
        span_to_boolean(span_of(settings[setting].description.fallback), &value);
    }
    return value;
}

// Appends the digits at `*next` to `number`, and moves past them. False for none, or too many.
static bool take_digits(const char **next, uint64_t *number) {
    const char *start = *next;
    for (; **next >= '0' && **next <= '9'; ++*next) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **next - '0', number)) {
            return false;
        }
    }
    return *next > start;
}

// K, KB and KiB all mean 1024 bytes. Gives 0 for anything that is not a unit.
static uint64_t bytes_in_unit(struct span unit) {
    if (unit.length == 0 || span_is(unit, "b")) {
        return 1;
    }
    static const char prefixes[] = "kKmMgGtT";
    const char *prefix = strchr(prefixes, unit.start[0]);
    struct span suffix = {unit.start + 1, unit.length - 1};
    if (!prefix || !(suffix.length == 0 || span_is(suffix, "b") || span_is(suffix, "ib"))) {
        return 0;
    }
    return UINT64_C(1) << (10 * (1 + (prefix - prefixes) / 2));
}

static bool parse_number(const char *text, bool is_size, uint64_t *number) {
    const char *next = span_of(text).start;
    *number = 0;
    if (!take_digits(&next, number)) {
        return false;
    }
    if (!is_size) {
        return span_of(next).length == 0;
    }
    double fraction = 0;
    if (*next == '.') {
        double place = 1;
        for (next++; *next >= '0' && *next <= '9'; next++) {
            place /= 10;
            fraction += place * (*next - '0');
        }
    }
    uint64_t unit = bytes_in_unit(span_of(next));
    return unit != 0 && !__builtin_mul_overflow(*number, unit, number) &&
           !__builtin_add_overflow(*number, (uint64_t)(fraction * (double)unit), number);
}

uint64_t setting_number(enum setting setting) {
    const struct setting_description *description = setting_describe(setting);
    bool is_size = strcmp(description->type, "SIZE") == 0;
    const char *text = setting_text(setting);
    uint64_t number = 0;
    if (!parse_number(text, is_size, &number)) {
        complain_of_value(setting, span_of(text),
                          is_size ? "a size such as 512M or 2GiB" : "a whole number");
        parse_number(description->fallback, is_size, &number);
    }
    return number;
}
