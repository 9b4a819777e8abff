// Loops with reductions: a launch leaves partial results, and the host combines them in order.
#ifndef YOKE_SPACES_REDUCTION_H
#define YOKE_SPACES_REDUCTION_H

#include "spaces/kernel.h"

// Runs a loop of `items` turns, at least one, and updates the program's variables.
yoke_status_t reduction_run(yoke_place_t *place, const struct recipe *recipe,
                            const struct bounds *bounds, size_t items);

void reduction_free_partials(yoke_place_t *place);

#endif
