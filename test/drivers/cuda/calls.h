// The driver's life, and the bookkeeping of calls, for the control interface.
#ifndef YOKE_TEST_DRIVERS_CUDA_CALLS_H
#define YOKE_TEST_DRIVERS_CUDA_CALLS_H

#include "test/drivers/cuda/control.h"

// As the members of struct simulator_control. The caller does not hold the lock.
uint64_t calls_count(const char *prefix);
void calls_plan_failure(const struct simulator_failure *failure);
uint64_t calls_failures(void);
void calls_shut_down(void);

#endif
