// Reductions whose results stay in the place: a second launch combines the partial results.
// Thread-safe.
#ifndef YOKE_SPACES_DEVICE_RESULTS_H
#define YOKE_SPACES_DEVICE_RESULTS_H

#include "spaces/place.h"
#include "spaces/source.h"

// Fails unless code in the place can store the reduction's result where the program asks.
yoke_status_t device_result_check(const yoke_place_t *place, const yoke_argument_t *reduction);

// Submits to the thread's stream the combining of `count` cells, `step` bytes apart. With no cells,
// the result is the operation's identity.
yoke_status_t device_result_submit(const yoke_argument_t *reduction, const char *cells,
                                   size_t count, size_t step);

#endif
