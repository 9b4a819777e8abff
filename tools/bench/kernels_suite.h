// The kernels of `yoke bench kernels`, their data, and the variants that run them.
#ifndef YOKE_BENCH_KERNELS_SUITE_H
#define YOKE_BENCH_KERNELS_SUITE_H

#include "util/error.h"

#include <yoke/yoke.h>

// The OpenMP source sees these two as text.
#define KERNEL_NAMES                                                                               \
    DAXPY, DAXPY_ATOMIC, IF_QUAD, INIT3, INIT_VIEW1D, INIT_VIEW1D_OFFSET, MULADDSUB, NESTED_INIT,  \
        PI_ATOMIC, REDUCE3_INT, TRAP_INT, INDEXLIST, SCAN, SORTPAIRS, SCAN_32, SORTPAIRS_32, CG
#define PROBLEM_MEMBERS                                                                            \
    int64_t n;                                                                                     \
    int64_t side; /* Of a cube. */                                                                 \
    double *array[MAX_ARRAYS];                                                                     \
    double result[3]; /* Of a reduction. */                                                        \
    int64_t sorts;    /* So far. Keys and values swap roles, so no sort finds its keys in order. */

enum kernel {
    KERNEL_NAMES,
    KERNEL_COUNT
};

#define MAX_ARRAYS 5
// CG takes so many steps from a guess of 0, for the seven-point Laplacian on a cube.
#define CG_STEPS 50
#define CG_SUMS (2 * CG_STEPS + 1)

struct kernel_facts {
    const char *name;
    unsigned arrays;   // The outputs come first.
    unsigned outputs;  // PI_ATOMIC's is one element.
    unsigned bytes;    // Read and written for each element, or 0.
    unsigned narrow;   // A bit for each array that holds 32-bit integers, and not doubles.
    bool is_algorithm; // Its data is random, and on NVIDIA's GPUs its baseline is CUB's.
};

extern const struct kernel_facts kernel_facts[KERNEL_COUNT];

struct problem {
    PROBLEM_MEMBERS
    enum kernel kernel;
    double *sums; // CG_SUMS of them, for CG.
};

// Allocates in the thread's place. The problem needs its deinit even after a failure.
ur_result_t problem_init(struct problem *problem, enum kernel kernel, size_t size);
void problem_deinit(struct problem *problem);

// Passes on libyoke's status, with its message as the tool's last error.
static inline ur_result_t library_status(yoke_status_t status) {
    return status == YOKE_OK ? YOKE_OK : fail(status, "%s", yoke_error());
}

struct variant {
    const char *name;
    // Runs the kernel so many times, and waits for it.
    ur_result_t (*run)(struct variant *variant, struct problem *problem, size_t repetitions);
    // Or, in another process: variant_time, and with no repetitions, variant_check.
    ur_result_t (*ask_elsewhere)(struct variant *variant, const struct problem *problem,
                                 size_t repetitions, double *number);
    void *state;
    size_t block; // The threads in a block of the last run, or 0 where there are none.
    bool is_sequential;
    bool lacks_algorithms;
};

// Runs the kernel once, on fresh data.
ur_result_t variant_check(struct variant *variant, struct problem *problem, double *checksum);
// Gives the time of one of so many runs.
ur_result_t variant_time(struct variant *variant, struct problem *problem, size_t repetitions,
                         double *seconds);

// Each is for the thread's place, and lasts as long as the process.
void variant_open_sequential(struct variant *variant);
ur_result_t variant_open_openmp(struct variant *variant);
// `cub` is the path of the library that kernels_cub.cu gives, or null.
ur_result_t variant_open_cuda(struct variant *variant, size_t block, const char *cub);
ur_result_t variant_open_yoke(struct variant *variant, size_t block);

#endif
