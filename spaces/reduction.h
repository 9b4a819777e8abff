// Loops with results: a launch leaves a record for each group, and those are then combined in a
// fixed order, by the host or by a second launch. Thread-safe.
#ifndef YOKE_SPACES_REDUCTION_H
#define YOKE_SPACES_REDUCTION_H

#include "spaces/loop.h"

// Runs the loop in the thread's stream, and gives each result its value.
yoke_status_t reduction_run(const struct loop *loop);

#endif
