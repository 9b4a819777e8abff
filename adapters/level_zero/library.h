// The Level Zero loader's calls, and what their results mean.
#ifndef YOKE_LEVEL_ZERO_LIBRARY_H
#define YOKE_LEVEL_ZERO_LIBRARY_H

#include "adapters/level_zero/api.h"
#include "util/error.h"

struct level_zero_calls {
#define REQUIRED(name, ...) ze_result_t (*(name))(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "adapters/level_zero/symbols.def"
#undef OPTIONAL
#undef REQUIRED
    // The loader's own zelLoaderTranslateHandle, or null: the handle that the driver knows.
    ze_result_t (*translate_handle)(int kind, void *handle, void **drivers_own);
};

enum {
    ZEL_HANDLE_DRIVER = 0
};

// Filled by library_open(), and constant from then on.
extern struct level_zero_calls ze;

ur_result_t library_open(void);

// Records that the call named `call` gave `result`, and returns the UR code, never success.
ur_result_t library_fail(const char *call, ze_result_t result) __attribute__((cold));

static inline ur_result_t library_check(const char *call, ze_result_t result) {
    if (result == ZE_RESULT_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t code = library_fail(call, result);
    if (code == UR_RESULT_SUCCESS) {
        __builtin_unreachable();
    }
    return code;
}

// Makes a call and gives its outcome as a ur_result_t.
#define ZE(name, ...) library_check("ze" #name, ze.name(__VA_ARGS__))

#endif
