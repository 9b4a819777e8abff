#include "spaces/results.h"

#include "spaces/room.h"
#include "util/numbers.h"

static const struct result meanings[] = {
    [YOKE_ROLE_SUM_] = {.operation = OPERATION_SUM},
    [YOKE_ROLE_MIN_] = {.operation = OPERATION_MIN},
    [YOKE_ROLE_MAX_] = {.operation = OPERATION_MAX},
    [YOKE_ROLE_LOCATION_] = {.operation = OPERATION_LOCATION},
    [YOKE_ROLE_OWN_] = {.operation = OPERATION_OWN},
    [YOKE_ROLE_SUM_INTO_] = {.operation = OPERATION_SUM, .is_left_in_place = true},
    [YOKE_ROLE_MIN_INTO_] = {.operation = OPERATION_MIN, .is_left_in_place = true},
    [YOKE_ROLE_MAX_INTO_] = {.operation = OPERATION_MAX, .is_left_in_place = true},
    [YOKE_ROLE_LOCATION_INTO_] = {.operation = OPERATION_LOCATION, .is_left_in_place = true},
    [YOKE_ROLE_OWN_INTO_] = {.operation = OPERATION_OWN, .is_left_in_place = true},
};

static yoke_status_t check_type(const struct result *result) {
    const yoke_argument_t *item = result->item;
    if (result->operation == OPERATION_OWN) {
        return item->size > 0 && item->size <= MOST_RESULT_SIZE
                   ? YOKE_OK
                   : fail_invalid("%s has %zu bytes, and a reduction takes 1 to %d", item->name,
                                  item->size, MOST_RESULT_SIZE);
    }
    if (result->operation == OPERATION_LOCATION && !scalar_is_index(item->scalar)) {
        return fail_invalid("%s cannot hold a location: that takes an integer of 32 or 64 bits, "
                            "which is not const",
                            item->name);
    }
    return item->scalar >= YOKE_INT32
               ? YOKE_OK
               : fail_invalid("%s cannot hold a reduction: that takes a float, a double or an "
                              "integer of 32 or 64 bits, which is not const",
                              item->name);
}

static bool follows_an_extreme(const struct results *results, const yoke_argument_t *item) {
    if (results->count == 0) {
        return false;
    }
    const struct result *last = &results->of[results->count - 1];
    return last->item + 1 == item &&
           (last->operation == OPERATION_MIN || last->operation == OPERATION_MAX);
}

yoke_status_t results_read(const yoke_place_t *place, const yoke_call_t_ *call,
                           struct results *results) {
    size_t end = 0;
    size_t most_alignment = sizeof(uint32_t);
    results->count = 0;
    results->for_host = 0;
    results->is_folded_in_place = false;
    for (size_t i = 0; i < call->argument_count; i++) {
        const yoke_argument_t *item = &call->arguments[i];
        if (!is_reduction(item)) {
            continue;
        }
        struct result result = meanings[item->role];
        result.item = item;
        TRY(check_type(&result));
        if (result.operation == OPERATION_LOCATION && !follows_an_extreme(results, item)) {
            return fail_invalid("the location %s must come directly after a minimum or maximum",
                                item->name);
        }
        if (result.is_left_in_place) {
            TRY(room_check(place, item->value, item->size, "the result of", item->name));
        }
        // A type's alignment divides its size.
        size_t alignment = size_min(item->size & -item->size, MOST_RESULT_ALIGNMENT);
        most_alignment = size_max(most_alignment, alignment);
        result.offset = align_up(end, alignment);
        end = result.offset + item->size;
        results->of[results->count++] = result;
        results->for_host += !result.is_left_in_place;
        results->is_folded_in_place |=
            result.is_left_in_place || result.operation >= OPERATION_LOCATION;
    }
    results->record_size = align_up(end, most_alignment);
    return YOKE_OK;
}
