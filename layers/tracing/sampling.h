// Which launches the summary times. Timing a launch costs the host more than a short kernel takes,
// so a kernel that has proved short is timed only now and then. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_SAMPLING_H
#define YOKE_LAYERS_TRACING_SAMPLING_H

#include <stdint.h>

struct work;

enum sampling {
    SAMPLING_OFF,    // It is timed, and stands for itself.
    SAMPLING_CHOSEN, // It is timed, and stands for those that were passed over too.
    SAMPLING_PASSED_OVER,
};

enum sampling sampling_choose(const struct work *launch);
void sampling_note_duration(const struct work *launch, uint64_t nanoseconds);

#endif
