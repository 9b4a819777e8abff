#include "util/span.h"

#include "util/numbers.h"

#include <string.h>

// The C library's classes follow the program's locale, and settings must not.
static bool is_space(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static int lower_case(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static struct span trimmed(const char *start, size_t length) {
    while (length > 0 && is_space(*start)) {
        start++;
        length--;
    }
    while (length > 0 && is_space(start[length - 1])) {
        length--;
    }
    return (struct span){start, length};
}

struct span span_of(const char *string) {
    return trimmed(string, strlen(string));
}

struct span span_take(struct span *rest, const char *separators) {
    size_t length = 0;
    while (length < rest->length && !strchr(separators, rest->start[length])) {
        length++;
    }
    struct span taken = trimmed(rest->start, length);
    size_t used = size_min(length + 1, rest->length);
    *rest = trimmed(rest->start + used, rest->length - used);
    return taken;
}

bool span_is(struct span span, const char *word) {
    if (strlen(word) != span.length) {
        return false;
    }
    for (size_t i = 0; i < span.length; i++) {
        if (lower_case(span.start[i]) != lower_case(word[i])) {
            return false;
        }
    }
    return true;
}

bool span_to_boolean(struct span span, bool *value) {
    static const char *const pairs[][2] = {{"0", "1"}, {"n", "y"},        {"no", "yes"},
                                           {"f", "t"}, {"false", "true"}, {"off", "on"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (span_is(span, pairs[i][0]) || span_is(span, pairs[i][1])) {
            *value = span_is(span, pairs[i][1]);
            return true;
        }
    }
    return false;
}
