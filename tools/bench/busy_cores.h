// A spinning thread for each core that the process may use. For one thread.
#ifndef YOKE_BENCH_BUSY_CORES_H
#define YOKE_BENCH_BUSY_CORES_H

#include "util/array.h"
#include "util/error.h"

#include <pthread.h>
#include <stdatomic.h>

// Starts as {0}.
struct busy_cores {
    struct ARRAY_OF(pthread_t) threads;
    atomic_bool is_ending;
};

// Needs the stop even after a failure.
ur_result_t busy_cores_start(struct busy_cores *busy);
void busy_cores_stop(struct busy_cores *busy);

#endif
