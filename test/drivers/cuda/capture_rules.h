// Which calls spoil a capture, as seen on an H200. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_CAPTURE_RULES_H
#define YOKE_TEST_DRIVERS_CUDA_CAPTURE_RULES_H

#include "test/drivers/cuda/simulator.h"

// In the stream on which a capture began, until it ends.
struct capture_terms {
    struct list link;
    CUstream origin; // Null while there is no capture.
    int mode;
    pthread_t thread;
    bool is_spoilt;
};

void capture_terms_begin(CUstream origin, int mode);
// False when the capture was spoilt.
bool capture_terms_end(CUstream origin);

// Each of the next three fails, and spoils the captures that forbid the call.
CUresult capture_admit(enum function_id function);
// For a wait for, or a query of, a stream or an event at that point; `refusal` is the failure.
struct capture_point;
CUresult capture_admit_question(const struct capture_point *point, CUresult refusal);
// For any use of the stream. With `only_asks` nothing is spoilt.
CUresult capture_admit_stream(CUstream stream, bool only_asks);

#endif
