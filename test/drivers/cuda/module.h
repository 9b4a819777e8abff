// Loaded code. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_MODULE_H
#define YOKE_TEST_DRIVERS_CUDA_MODULE_H

#include "adapters/host/executor/executor.h"
#include "test/drivers/cuda/simulator.h"
#include "test/drivers/images/image.h"

struct CUfunc_st {
    struct object object;
    struct list link; // In its module.
    char *name;
    const struct executor_kernel *kernel; // Null for NVIDIA's code, which does not run.
    struct executor_module *host_code;
    bool owns_host_code;
    unsigned ptx_count; // The texts that YOKE_SIM_PTX_FILE had when it was loaded.
    unsigned registers;
    unsigned max_threads;
    size_t static_shared_bytes;
    size_t max_dynamic_shared_bytes;
    bool allows_large_clusters;
    size_t parameter_bytes;
    uint32_t parameter_count;
    struct parameter parameters[];
};

// The most threads that a block's registers suffice for.
unsigned threads_by_registers(CUfunction function);

// For an image that the driver is given: refuses PTX that is newer than the driver, and appends the
// rest to YOKE_SIM_PTX_FILE.
CUresult take_ptx(const char *image);

// The logs among a caller's JIT options.
struct jit_logs {
    char *errors;
    size_t capacity;
};

// Checks the options, and empties the logs.
CUresult jit_logs_init(struct jit_logs *logs, unsigned count, const int *options, void **values);
// Logs what reading an image gave, and returns it.
CUresult jit_logs_report(const struct jit_logs *logs, CUresult result);

#endif
