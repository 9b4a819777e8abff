// A part of a string that somebody else owns, for parsing settings without allocating.
#ifndef YOKE_UTIL_SPAN_H
#define YOKE_UTIL_SPAN_H

#include <stdbool.h>
#include <stddef.h>

struct span {
    const char *start;
    size_t length;
};

// The arguments for printf's "%.*s".
#define SPAN_FORMAT(span) (int)(span).length, (span).start

// The string, less the white space around it.
struct span span_of(const char *string);

// Takes what precedes the first of `separators`, or everything, off `rest`. The separator and the
// white space around both parts are dropped.
struct span span_take(struct span *rest, const char *separators);

// Compares without regard to case.
bool span_is(struct span span, const char *word);

// Understands 1, y, yes, t, true, on and their opposites. Otherwise gives false and leaves `value`.
bool span_to_boolean(struct span span, bool *value);

#endif
