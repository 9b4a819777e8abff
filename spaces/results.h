// The reductions in a loop's list, checked, and laid out as the fields of a record. Each group of
// the loop leaves one such record. Keeps no state.
#ifndef YOKE_SPACES_RESULTS_H
#define YOKE_SPACES_RESULTS_H

#include "spaces/source.h"

#define MOST_RESULT_SIZE 256
#define MOST_RESULT_ALIGNMENT 64

enum operation {
    OPERATION_SUM,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_LOCATION, // Of the field before it.
    OPERATION_OWN,      // The item's type has the function and the identity after its zero byte.
};

struct result {
    const yoke_argument_t *item;
    enum operation operation;
    bool is_left_in_place;
    size_t offset;
};

struct results {
    size_t count;
    size_t for_host;         // How many go to variables.
    size_t record_size;      // Whole 32-bit words.
    bool is_folded_in_place; // By a second launch. Otherwise the host combines the records.
    struct result of[MAX_ARGUMENTS];
};

// The results point into the call.
yoke_status_t results_read(const yoke_place_t *place, const yoke_call_t_ *call,
                           struct results *results);

#endif
