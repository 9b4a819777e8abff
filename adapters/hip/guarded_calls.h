// Stands between the adapter and each of HIP's calls, to give HIP two habits that CUDA's driver
// has: a call after the runtime's exit handlers gives DRIVER_SHUT_DOWN instead of crashing, and a
// failure is not left for the program's own hipGetLastError. The guarded calls are thread-safe.
#ifndef YOKE_HIP_GUARDED_CALLS_H
#define YOKE_HIP_GUARDED_CALLS_H

#include "adapters/hip/calls.h"

// Replaces the table's calls with guarded ones.
void guard_install(struct hip_calls *calls);

// Whether HIP has shut down, at exit.
bool guard_is_closed(void);

#endif
