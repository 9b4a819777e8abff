// A backend function is a kernel of the executor, which its module owns.
#ifndef YOKE_HOST_MODULE_H
#define YOKE_HOST_MODULE_H

#include "adapters/backend/backend.h"
#include "adapters/host/executor/executor.h"

static inline const struct executor_kernel *
function_kernel(const struct backend_function *function) {
    return (const struct executor_kernel *)(const void *)function;
}

#endif
