// A set of offsets, kept as sorted spans that do not touch. The caller locks it.
#ifndef YOKE_CORE_STORAGE_SPAN_SET_H
#define YOKE_CORE_STORAGE_SPAN_SET_H

#include "util/array.h"

// From `start` up to `end`, which is not included.
struct span {
    size_t start;
    size_t end;
};

static inline bool span_is_empty(struct span span) {
    return span.start >= span.end;
}

static inline bool spans_overlap(struct span a, struct span b) {
    return a.start < b.end && b.start < a.end;
}

static inline bool span_contains(struct span outer, struct span inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

// Starts as {0}, and ends with ARRAY_DEINIT.
struct span_set ARRAY_OF(struct span);

// For a span that is not empty. False when memory ran out, and then the set is as it was.
bool span_set_add(struct span_set *set, struct span span);
bool span_set_remove(struct span_set *set, struct span span);

// The first part of `span` that is in the set, and the first that is not. Each may be empty.
struct span span_set_first_inside(const struct span_set *set, struct span span);
struct span span_set_first_outside(const struct span_set *set, struct span span);

#endif
