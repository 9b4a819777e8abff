// What kernels_cub.cu exports. Each function gives a cudaError_t, and works as CUB's own do: with
// null for `scratch`, it only sets `size`.
#ifndef YOKE_BENCH_KERNELS_CUB_H
#define YOKE_BENCH_KERNELS_CUB_H

#include <stddef.h>
#include <stdint.h>

struct cub_call {
    void *scratch;
    size_t size;
    void *stream;
    uint32_t n;
    void *array[4]; // A sort's keys and values, and spare ones. For the others, output and input.
    int64_t *count;
};

// Each is named after its kernel, as in cub_SCAN.
typedef int cub_function(struct cub_call *call);

#endif
