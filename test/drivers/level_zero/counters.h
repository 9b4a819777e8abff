// What the test driver has been asked to do. A test finds this with dlsym.
#ifndef YOKE_TEST_LEVEL_ZERO_COUNTERS_H
#define YOKE_TEST_LEVEL_ZERO_COUNTERS_H

#include <stdatomic.h>

struct level_zero_counters {
    atomic_uint events_created;
    atomic_uint events_signalled; // By appends.
    atomic_uint kernel_settings;  // Arguments, group sizes and offsets.
};

extern struct level_zero_counters level_zero_counters;

#endif
