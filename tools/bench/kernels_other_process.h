// Runs the CUDA baseline in a second process. In the first, its driver would be Yoke's neighbour,
// beside which Yoke holds no launch back. It has arrays of its own there. For one thread.
#ifndef YOKE_BENCH_KERNELS_OTHER_PROCESS_H
#define YOKE_BENCH_KERNELS_OTHER_PROCESS_H

#include "tools/bench/kernels_suite.h"

// Before any driver has started. The options are those of variant_open_cuda.
ur_result_t baseline_process_start(size_t block, const char *cub);
void baseline_process_stop(void);

// As variant_open_cuda, for the device of that selector.
ur_result_t baseline_process_open(struct variant *variant, const char *device);

#endif
