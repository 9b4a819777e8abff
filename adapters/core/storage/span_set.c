#include "adapters/core/storage/span_set.h"

#include "util/numbers.h"

#include <string.h>

// The index of the first span that ends at or after `offset`, or the count.
static size_t first_reaching(const struct span_set *set, size_t offset) {
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].end < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Puts `count` spans in the place of those from `first` up to `last`.
static bool splice(struct span_set *set, size_t first, size_t last, const struct span *spans,
                   size_t count) {
    if (count > last - first && !ARRAY_RESERVE(set, 1)) {
        return false;
    }
    memmove(set->items + first + count, set->items + last, (set->count - last) * sizeof *spans);
    memcpy(set->items + first, spans, count * sizeof *spans);
    set->count += count - (last - first);
    return true;
}

bool span_set_add(struct span_set *set, struct span span) {
    size_t first = first_reaching(set, span.start);
    size_t last = first;
    for (; last < set->count && set->items[last].start <= span.end; last++) {
        span.start = size_min(span.start, set->items[last].start);
        span.end = size_max(span.end, set->items[last].end);
    }
    return splice(set, first, last, &span, 1);
}

bool span_set_remove(struct span_set *set, struct span span) {
    size_t first = first_reaching(set, span.start + 1);
    size_t last = first;
    while (last < set->count && set->items[last].start < span.end) {
        last++;
    }
    if (last == first) {
        return true;
    }
    struct span before = {set->items[first].start, span.start};
    struct span after = {span.end, set->items[last - 1].end};
    struct span kept[2] = {span_is_empty(before) ? after : before, after};
    return splice(set, first, last, kept, !span_is_empty(before) + !span_is_empty(after));
}

struct span span_set_first_inside(const struct span_set *set, struct span span) {
    size_t index = first_reaching(set, span.start + 1);
    if (index == set->count) {
        return (struct span){span.end, span.end};
    }
    struct span found = set->items[index];
    return (struct span){size_max(span.start, found.start), size_min(span.end, found.end)};
}

struct span span_set_first_outside(const struct span_set *set, struct span span) {
    struct span inside = span_set_first_inside(set, span);
    if (!span_is_empty(inside) && inside.start == span.start) {
        span.start = inside.end;
        inside = span_set_first_inside(set, span);
    }
    return (struct span){span.start, span_is_empty(inside) ? span.end : inside.start};
}
