// What the test driver has been asked to do, and what it is to refuse. A test finds this with
// dlsym.
#ifndef YOKE_TEST_LEVEL_ZERO_COUNTERS_H
#define YOKE_TEST_LEVEL_ZERO_COUNTERS_H

#include <stdatomic.h>

struct level_zero_counters {
    atomic_uint events_created;
    atomic_uint events_signalled; // By appends.
    atomic_uint kernel_settings;  // Arguments, group sizes and offsets.
    atomic_uint launches;         // Appended to immediate lists.
    atomic_uint lists_recorded;
    atomic_uint lists_replayed;

    // While one is set, that call runs out of device memory.
    atomic_bool refuses_launches; // On immediate lists.
    atomic_bool refuses_recording;
    atomic_bool refuses_replays;
    atomic_bool refuses_resident_images;

    // As Intel's driver does before 25.48, and before 26.22.
    atomic_bool lacks_pitch_limits;
    atomic_bool lacks_custom_pitches;
};

extern struct level_zero_counters level_zero_counters;

#endif
