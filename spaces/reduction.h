// Loops with reductions: a launch leaves partial results, which are then combined in a fixed order.
#ifndef YOKE_SPACES_REDUCTION_H
#define YOKE_SPACES_REDUCTION_H

#include "spaces/kernel.h"

// Runs a loop of `items` turns in the thread's stream, and gives each reduction its result.
yoke_status_t reduction_run(const struct recipe *recipe, const struct bounds *bounds, size_t items);

void reduction_free_partials(yoke_stream_t *stream);

#endif
