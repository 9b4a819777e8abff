// Runs code in the floating-point mode that a program starts with, whatever its thread has chosen:
// rounding to nearest, denormals kept, and no traps.
#ifndef YOKE_UTIL_FLOAT_MODE_H
#define YOKE_UTIL_FLOAT_MODE_H

#include <fenv.h>

// Returns the thread's own mode, for float_mode_restore.
static inline femode_t float_mode_reset(void) {
    femode_t own;
    fegetmode(&own);
    fesetmode(FE_DFL_MODE);
    return own;
}

static inline void float_mode_restore(femode_t own) {
    fesetmode(&own);
}

#endif
