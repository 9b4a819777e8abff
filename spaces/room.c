#include "spaces/room.h"

#include "spaces/allocation.h"
#include "spaces/scalar.h"
#include "util/numbers.h"

#include <string.h>

yoke_status_t room_check(const yoke_place_t *place, const void *start, size_t size,
                         const char *what, const char *name) {
    if (!start) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "%s %s is null", what, name);
    }
    struct allocation around = allocation_around(start);
    bool fits = allocation_is_reachable(&around, place);
    if (!fits) {
        // Only a pointer just past an allocation passes this.
        TRY(allocation_check_reach(start, place, name));
    } else if (around.start) {
        fits = range_fits((size_t)((const char *)start - around.start), size, around.size);
    }
    return fits ? YOKE_OK
                : fail(UR_RESULT_ERROR_INVALID_SIZE,
                       "%s %s, of %zu bytes at %p, passes the end of its allocation", what, name,
                       size, start);
}

yoke_status_t room_of_array(const yoke_place_t *place, const yoke_argument_t *item, size_t count,
                            size_t element_size, bool is_written, struct room *room) {
    if (item->role != YOKE_ROLE_POINTER_ && item->role != YOKE_ROLE_CONST_POINTER_) {
        return fail_invalid("%s is not a pointer", item->name);
    }
    if (is_written && item->role == YOKE_ROLE_CONST_POINTER_) {
        return fail_invalid("%s points to const, and is to be written", item->name);
    }
    memcpy((void *)&room->start, item->value, sizeof room->start);
    room->size = saturating_multiply_add(count, element_size, 0);
    if (count == 0) {
        return YOKE_OK;
    }
    // The margin leaves room to add sizes. A negative count ends here too.
    if (room->size > (size_t)1 << 60) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "%s cannot have %zu elements of %zu bytes",
                    item->name, count, element_size);
    }
    if (item->scalar != YOKE_NOT_SCALAR && (uintptr_t)room->start % element_size != 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "%s (%p) is not aligned for %s",
                    item->name, (void *)room->start, scalar_name(item->scalar));
    }
    return room_check(place, room->start, room->size, "the array", item->name);
}
