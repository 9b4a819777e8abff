#include "spaces/copy.h"

#include "spaces/allocation.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

// The most that passes through the host at once, between two devices.
#define STAGING_BYTES ((size_t)8 << 20)

static size_t span(const struct copy *copy, const struct copy_side *side) {
    return (copy->layers - 1) * side->layer_pitch + (copy->rows - 1) * side->row_pitch +
           copy->width;
}

static char *row_at(const struct copy *copy, const struct copy_side *side, size_t row) {
    return side->start + row / copy->rows * side->layer_pitch + row % copy->rows * side->row_pitch;
}

static yoke_status_t check_side(const struct copy *copy, const struct copy_side *side,
                                const struct allocation *allocation, const char *role) {
    if (!side->start) {
        return fail_null(role);
    }
    size_t size = span(copy, side);
    size_t room = allocation->start ? allocation->size - (size_t)(side->start - allocation->start)
                                    : PTRDIFF_MAX;
    if (size > room) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "%s has %zu bytes at %p, and the copy needs %zu",
                    role, room, (void *)side->start, size);
    }
    return YOKE_OK;
}

// Two slices of one block may interleave and yet be disjoint. Each side's rows rise in address.
static bool sides_overlap(const struct copy *copy) {
    uintptr_t to_start = (uintptr_t)copy->to.start;
    uintptr_t from_start = (uintptr_t)copy->from.start;
    if (to_start + span(copy, &copy->to) <= from_start ||
        from_start + span(copy, &copy->from) <= to_start) {
        return false;
    }
    size_t rows = copy->rows * copy->layers;
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        uintptr_t to = (uintptr_t)row_at(copy, &copy->to, i);
        uintptr_t from = (uintptr_t)row_at(copy, &copy->from, j);
        if (to + copy->width <= from) {
            i++;
        } else if (from + copy->width <= to) {
            j++;
        } else {
            return true;
        }
    }
    return false;
}

// Gives the fewest and longest rows, and pitches that say nothing where there is one row or layer.
static void join_rows(struct copy *copy) {
    struct copy_side *to = &copy->to;
    struct copy_side *from = &copy->from;
    for (int pass = 0; pass < 2; pass++) {
        if (copy->rows == 1 || (to->row_pitch == copy->width && from->row_pitch == copy->width)) {
            copy->width *= copy->rows;
            copy->rows = copy->layers;
            copy->layers = 1;
            to->row_pitch = to->layer_pitch;
            from->row_pitch = from->layer_pitch;
        }
    }
    if (copy->layers == 1) {
        to->layer_pitch = from->layer_pitch = 0;
    }
    if (copy->rows == 1) {
        to->row_pitch = from->row_pitch = copy->width;
    }
}

static yoke_status_t enqueue(const yoke_stream_t *stream, const struct copy *copy, bool waits) {
    for (size_t layer = 0; layer < copy->layers; layer++) {
        char *to = row_at(copy, &copy->to, layer * copy->rows);
        const char *from = row_at(copy, &copy->from, layer * copy->rows);
        ur_result_t result =
            copy->rows == 1
                ? urEnqueueUSMMemcpy(stream->queue, waits, to, from, copy->width, 0, NULL, NULL)
                : urEnqueueUSMMemcpy2D(stream->queue, waits, to, copy->to.row_pitch, from,
                                       copy->from.row_pitch, copy->width, copy->rows, 0, NULL,
                                       NULL);
        TRY(place_status(stream->place, result, "copying"));
    }
    return YOKE_OK;
}

static yoke_status_t copy_in(yoke_place_t *place, const struct copy *copy) {
    if (place != yoke_host()) {
        return enqueue(&place->stream, copy, true);
    }
    for (size_t row = 0; row < copy->rows * copy->layers; row++) {
        memcpy(row_at(copy, &copy->to, row), row_at(copy, &copy->from, row), copy->width);
    }
    return YOKE_OK;
}

static yoke_status_t copy_through(char *staging, yoke_place_t *to, yoke_place_t *from,
                                  const struct copy *copy) {
    size_t width = size_min(copy->width, STAGING_BYTES);
    for (size_t row = 0; row < copy->rows * copy->layers;) {
        size_t rows = size_min(copy->rows - row % copy->rows, STAGING_BYTES / width);
        for (size_t done = 0; done < copy->width; done += width) {
            const struct copy_side staged = {staging, width, 0};
            struct copy part = {staged, copy->from, size_min(width, copy->width - done), rows, 1};
            part.from.start = row_at(copy, &copy->from, row) + done;
            TRY(copy_in(from, &part));
            part.from = staged;
            part.to = copy->to;
            part.to.start = row_at(copy, &copy->to, row) + done;
            TRY(copy_in(to, &part));
        }
        row += rows;
    }
    return YOKE_OK;
}

// Places have separate contexts, and to one of them the other's memory is at best host memory.
static yoke_status_t route(const struct copy *copy, const struct allocation *to,
                           const struct allocation *from) {
    if (to->place == from->place || from->place == yoke_host()) {
        return copy_in(to->place, copy);
    }
    if (allocation_is_reachable(to, yoke_host())) {
        return copy_in(from->place, copy);
    }
    if (allocation_is_reachable(from, yoke_host())) {
        return copy_in(to->place, copy);
    }
    char *staging = malloc(size_min(copy->width * copy->rows, STAGING_BYTES));
    yoke_status_t status =
        staging ? copy_through(staging, to->place, from->place, copy) : fail_out_of_memory();
    free(staging);
    return status;
}

yoke_status_t copy_box(struct copy copy, bool is_async) {
    struct allocation to = allocation_around(copy.to.start);
    struct allocation from = allocation_around(copy.from.start);
    bool moves_bytes = copy.width > 0 && copy.rows > 0 && copy.layers > 0;
    if (moves_bytes) {
        join_rows(&copy);
        TRY(check_side(&copy, &copy.to, &to, "the destination"));
        TRY(check_side(&copy, &copy.from, &from, "the source"));
        moves_bytes = memcmp(&copy.to, &copy.from, sizeof copy.to) != 0;
    }
    if (moves_bytes && sides_overlap(&copy)) {
        return fail_invalid("the destination at %p overlaps the source at %p",
                            (void *)copy.to.start, (void *)copy.from.start);
    }
    // A free waits only for the places that can touch the memory.
    const yoke_stream_t *stream = yoke_stream_here();
    if (is_async && stream->place->is_started && allocation_is_reachable(&to, stream->place) &&
        allocation_is_reachable(&from, stream->place)) {
        return moves_bytes ? enqueue(stream, &copy, false) : YOKE_OK;
    }
    TRY(allocation_settle(&to, NULL));
    TRY(allocation_settle(&from, to.place));
    return moves_bytes ? route(&copy, &to, &from) : YOKE_OK;
}

yoke_status_t yoke_copy(void *to, const void *from, size_t size) {
    return copy_box((struct copy){{to, size, size}, {(char *)from, size, size}, size, 1, 1}, false);
}

yoke_status_t yoke_copy_async(void *to, const void *from, size_t size) {
    return copy_box((struct copy){{to, size, size}, {(char *)from, size, size}, size, 1, 1}, true);
}
