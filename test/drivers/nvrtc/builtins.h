// For tests of the real NVRTC.
#ifndef YOKE_TEST_DRIVERS_NVRTC_BUILTINS_H
#define YOKE_TEST_DRIVERS_NVRTC_BUILTINS_H

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

// NVRTC finds this library through its own search path, which a sanitizer's dlopen loses.
static inline void nvrtc_load_builtins(const char *toolkit) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/libnvrtc-builtins.so", toolkit);
    (void)dlopen(path, RTLD_NOW);
}

#endif
