#include "adapters/core/storage/span_set.h"

#include "util/numbers.h"

#include <string.h>

static struct span *spans_of(const struct span_set *set) {
    return (struct span *)set->spans.data;
}

static size_t count_of(const struct span_set *set) {
    return set->spans.size / sizeof(struct span);
}

// The index of the first span that ends at or after `offset`, or the count.
static size_t first_reaching(const struct span_set *set, size_t offset) {
    size_t low = 0;
    for (size_t high = count_of(set); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spans_of(set)[middle].end < offset) {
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
    size_t earlier_count = count_of(set);
    if (count > last - first && !text_extend(&set->spans, sizeof *spans)) {
        set->spans.failed = false;
        return false;
    }
    struct span *all = spans_of(set);
    memmove(all + first + count, all + last, (earlier_count - last) * sizeof *all);
    memcpy(all + first, spans, count * sizeof *all);
    set->spans.size = (earlier_count + count - (last - first)) * sizeof *all;
    return true;
}

void span_set_deinit(struct span_set *set) {
    text_deinit(&set->spans);
}

bool span_set_add(struct span_set *set, struct span span) {
    size_t first = first_reaching(set, span.start);
    size_t last = first;
    for (; last < count_of(set) && spans_of(set)[last].start <= span.end; last++) {
        span.start = size_min(span.start, spans_of(set)[last].start);
        span.end = size_max(span.end, spans_of(set)[last].end);
    }
    return splice(set, first, last, &span, 1);
}

bool span_set_remove(struct span_set *set, struct span span) {
    size_t first = first_reaching(set, span.start + 1);
    size_t last = first;
    while (last < count_of(set) && spans_of(set)[last].start < span.end) {
        last++;
    }
    if (last == first) {
        return true;
    }
    struct span before = {spans_of(set)[first].start, span.start};
    struct span after = {span.end, spans_of(set)[last - 1].end};
    struct span kept[2] = {span_is_empty(before) ? after : before, after};
    return splice(set, first, last, kept, !span_is_empty(before) + !span_is_empty(after));
}

struct span span_set_first_inside(const struct span_set *set, struct span span) {
    size_t index = first_reaching(set, span.start + 1);
    if (index == count_of(set)) {
        return (struct span){span.end, span.end};
    }
    struct span found = spans_of(set)[index];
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
