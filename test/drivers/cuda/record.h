// The record of launches. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_RECORD_H
#define YOKE_TEST_DRIVERS_CUDA_RECORD_H

#include "test/drivers/cuda/module.h"

extern struct simulator_launch recorded_launch;

// Keeps the launch, and appends a line of JSON to the file that YOKE_SIM_LAUNCH_FILE names.
CUresult record_launch(CUfunction function, const struct launch_shape *shape,
                       const char *arguments);

#endif
