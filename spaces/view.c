#include "spaces/view.h"

#include "spaces/allocation.h"
#include "spaces/copy.h"
#include "spaces/scalar.h"

#include <string.h>

#define EXTENTS "%zu x %zu x %zu"
#define EXTENTS_OF(view) (view).extent[0], (view).extent[1], (view).extent[2]

yoke_status_t view_lay_out(yoke_view_t *view, yoke_type_t type, yoke_sizes_t extents,
                           size_t *size) {
    if (extents.count < 1 || extents.count > 3) {
        return fail_invalid("a view has 1 to 3 extents, not %zu", extents.count);
    }
    if (type.size == 0) {
        return fail_invalid("the elements have no type: the block or view was never created");
    }
    *view = (yoke_view_t){.type = type};
    size_t count = 1;
    bool overflows = false;
    for (size_t d = 0; d < 3; d++) {
        view->extent[d] = d < extents.count ? extents.of[d] : 1;
        view->stride[d] = count;
        overflows |= __builtin_mul_overflow(count, view->extent[d], &count);
    }
    if (overflows || __builtin_mul_overflow(count, type.size, size) || *size > PTRDIFF_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, EXTENTS " elements of %zu bytes overflow",
                    EXTENTS_OF(*view), type.size);
    }
    return YOKE_OK;
}

yoke_status_t yoke_view_wrap_(yoke_view_t *view, const void *data, yoke_type_t type,
                              yoke_sizes_t extents) {
    yoke_view_t wrapped;
    size_t size;
    TRY(view_lay_out(&wrapped, type, extents, &size));
    if (!view || (!data && size > 0)) {
        return fail_null(view ? "the data" : "the view");
    }
    struct allocation around = allocation_around(data);
    if (around.start && size > around.size - (size_t)((const char *)data - around.start)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "a view of %zu bytes at %p passes the end of the %zu bytes allocated at %p",
                    size, data, around.size, (void *)around.start);
    }
    wrapped.data = (void *)data;
    *view = wrapped;
    return YOKE_OK;
}

yoke_status_t yoke_view_slice(yoke_view_t *slice, yoke_view_t view, unsigned dimension,
                              size_t first, size_t end) {
    if (!slice) {
        return fail_null("the slice");
    }
    if (dimension > 2) {
        return fail_invalid("a view has the dimensions 0, 1 and 2, not %u", dimension);
    }
    if (first > end || end > view.extent[dimension]) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the slice from %zu to %zu is not within the extent %zu of dimension %u", first,
                    end, view.extent[dimension], dimension);
    }
    view.extent[dimension] = end - first;
    // An empty slice stays where it is, since its first element may lie outside the allocation.
    if (view.extent[0] > 0 && view.extent[1] > 0 && view.extent[2] > 0) {
        view.data = (char *)view.data + first * view.stride[dimension] * view.type.size;
    }
    *slice = view;
    return YOKE_OK;
}

static struct copy_side side_of(const yoke_view_t *view) {
    size_t size = view->type.size;
    return (struct copy_side){view->data, view->stride[1] * size, view->stride[2] * size};
}

static yoke_status_t copy_view(yoke_view_t to, yoke_view_t from, bool is_async) {
    if (to.type.scalar != from.type.scalar || to.type.size != from.type.size) {
        return fail_invalid("the destination holds %s (%zu bytes), and the source %s (%zu bytes)",
                            scalar_name(to.type.scalar), to.type.size,
                            scalar_name(from.type.scalar), from.type.size);
    }
    if (memcmp(to.extent, from.extent, sizeof to.extent) != 0) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the destination has " EXTENTS " elements, and the source " EXTENTS,
                    EXTENTS_OF(to), EXTENTS_OF(from));
    }
    return copy_box((struct copy){side_of(&to), side_of(&from), to.extent[0] * to.type.size,
                                  to.extent[1], to.extent[2]},
                    is_async);
}

yoke_status_t yoke_deep_copy(yoke_view_t to, yoke_view_t from) {
    return copy_view(to, from, false);
}

yoke_status_t yoke_deep_copy_async(yoke_view_t to, yoke_view_t from) {
    return copy_view(to, from, true);
}
