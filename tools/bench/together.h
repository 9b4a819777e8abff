// Threads that start their work at one moment.
#ifndef YOKE_BENCH_TOGETHER_H
#define YOKE_BENCH_TOGETHER_H

#include "util/error.h"

// A failure has been recorded with fail().
typedef ur_result_t together_work(void *data, size_t index);

// Does the work on `count` new threads, and gives the time from their start to the last one's end.
// The failure of any becomes the caller's.
ur_result_t together_run(size_t count, together_work *work, void *data, double *seconds);

#endif
