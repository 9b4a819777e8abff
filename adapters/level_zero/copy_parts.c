#include "adapters/level_zero/copy_parts.h"

#include "util/numbers.h"

static bool is_dense(const struct copy *copy, const struct operand *side) {
    return (copy->height == 1 || side->row_pitch == copy->width) &&
           (copy->depth == 1 || side->slice_pitch == copy->width * copy->height);
}

static bool is_one_region(const struct copy *copy, const struct operand *side) {
    size_t extent =
        (copy->depth - 1) * side->slice_pitch + (copy->height - 1) * side->row_pitch + copy->width;
    return extent <= UINT32_MAX;
}

static void advance(struct operand *side, size_t slice, size_t row) {
    side->pointer = (char *)side->pointer + slice * side->slice_pitch + row * side->row_pitch;
}

bool copy_next_part(const struct copy *whole, size_t *rows_done, struct copy *part) {
    *part = *whole;
    if (is_dense(whole, &whole->to) && is_dense(whole, &whole->from)) {
        part->width *= whole->height * whole->depth;
        part->height = part->depth = 1;
        return false;
    }
    if (is_one_region(whole, &whole->to) && is_one_region(whole, &whole->from)) {
        return false;
    }
    size_t slice = *rows_done / whole->height;
    size_t row = *rows_done % whole->height;
    advance(&part->to, slice, row);
    advance(&part->from, slice, row);
    size_t pitch = size_max(whole->width, size_max(whole->to.row_pitch, whole->from.row_pitch));
    part->height = size_min(whole->height - row, size_max(1, UINT32_MAX / pitch));
    part->depth = 1;
    *rows_done += part->height;
    return *rows_done < whole->height * whole->depth;
}
