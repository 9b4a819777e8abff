// clock_now(), to within some tens of nanoseconds, at a fraction of its cost: between true readings
// it counts the processor's ticks. It always goes forward on one thread. Thread-safe once started.
#ifndef YOKE_LAYERS_TRACING_QUICK_CLOCK_H
#define YOKE_LAYERS_TRACING_QUICK_CLOCK_H

#include <stdint.h>

void quick_clock_start(void);
uint64_t quick_clock_now(void);

#endif
