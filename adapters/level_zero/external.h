// What imports of memory and of semaphores share. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_EXTERNAL_H
#define YOKE_LEVEL_ZERO_EXTERNAL_H

#include "adapters/backend/external.h"

// For a driver's `result` that refuses a descriptor, which is not `expected`: "a semaphore".
ur_result_t external_refuse(ur_result_t result, int descriptor, const char *expected);

#endif
