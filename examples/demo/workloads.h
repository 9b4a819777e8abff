// The demo's two computations. Each checks its result against the CPU and prints one line.
#ifndef DEMO_WORKLOADS_H
#define DEMO_WORKLOADS_H

#include "session.h"

bool run_saxpy(const struct session *session);
bool run_reduction(const struct session *session);

#endif
