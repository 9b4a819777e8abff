// The kernels of `yoke bench kernels`, their data, and the variants that run them.
#ifndef YOKE_BENCH_KERNELS_SUITE_H
#define YOKE_BENCH_KERNELS_SUITE_H

#include "util/error.h"

#include <yoke/yoke.h>

// The OpenMP source sees these two as text.
#define KERNEL_NAMES                                                                               \
    DAXPY, DAXPY_ATOMIC, IF_QUAD, INIT3, INIT_VIEW1D, INIT_VIEW1D_OFFSET, MULADDSUB, NESTED_INIT,  \
        PI_ATOMIC, REDUCE3_INT, TRAP_INT
#define PROBLEM_MEMBERS                                                                            \
    int64_t n;                                                                                     \
    int64_t side; /* Of NESTED_INIT's cube. */                                                     \
    double *array[MAX_ARRAYS];                                                                     \
    double result[3]; /* Of a reduction. */

enum kernel {
    KERNEL_NAMES,
    KERNEL_COUNT
};

#define MAX_ARRAYS 5

struct kernel_facts {
    const char *name;
    unsigned arrays;  // The outputs come first. REDUCE3_INT's holds ints.
    unsigned outputs; // PI_ATOMIC's is one element.
    unsigned bytes;   // Read and written for each element.
};

extern const struct kernel_facts kernel_facts[KERNEL_COUNT];

struct problem {
    PROBLEM_MEMBERS
    enum kernel kernel;
};

// Allocates in the thread's place. The problem needs its deinit even after a failure.
ur_result_t problem_init(struct problem *problem, enum kernel kernel, size_t size);
void problem_deinit(struct problem *problem);

// Each works in the thread's place, or when `sequentially` is set, in plain C.
ur_result_t problem_reset(struct problem *problem, bool sequentially);
ur_result_t problem_checksum(const struct problem *problem, bool sequentially, double *checksum);

// Passes on libyoke's status, with its message as the tool's last error.
static inline ur_result_t library_status(yoke_status_t status) {
    return status == YOKE_OK ? YOKE_OK : fail(status, "%s", yoke_error());
}

struct variant {
    const char *name;
    // Runs the kernel so many times, and waits for it.
    ur_result_t (*run)(struct variant *variant, struct problem *problem, size_t repetitions);
    void (*close)(struct variant *variant); // May be null.
    void *state;
    size_t block; // The threads in a block of the last run, or 0 where there are none.
};

// Each is for the thread's place, and is to be closed even after a failure.
void variant_open_sequential(struct variant *variant);
ur_result_t variant_open_openmp(struct variant *variant);
ur_result_t variant_open_cuda(struct variant *variant, size_t block);
ur_result_t variant_open_yoke(struct variant *variant, size_t block);

#endif
