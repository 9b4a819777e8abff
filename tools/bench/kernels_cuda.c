// The baseline on NVIDIA GPUs: the kernels in CUDA, launched through the driver. The grids and the
// reductions of RAJAPerf's kernels are those that libyoke chooses. The algorithms are CUB's.
#include "tools/bench/cuda_driver.h"
#include "tools/bench/kernels_cub.h"
#include "tools/bench/kernels_suite.h"
#include "util/numbers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS_FOR_MULTIPROCESSOR 2048
#define WARP 32

static const char source[] =
    "#define KERNEL(name, ...) extern \"C\" __global__ void name(long n, __VA_ARGS__)\n"
    "#define FIVE double *u, double *v, double *w, const double *p, const double *q\n"
    "#define INDEX(d) ((long)blockIdx.d * blockDim.d + threadIdx.d)\n"
    "#define EACH long i = INDEX(x); if (i < n)\n"
    "#define STRIDE for (long i = INDEX(x); i < n; i += (long)gridDim.x * blockDim.x)\n"
    "#define FOLD for (unsigned t = threadIdx.x, left = blockDim.x, kept; \\\n"
    "    kept = (left + 1) / 2, left > 1; left = kept) if (__syncthreads(), t + kept < left)\n"
    "KERNEL(DAXPY, double *u, const double *v) { EACH u[i] += 0.5 * v[i]; }\n"
    "KERNEL(DAXPY_ATOMIC, double *u, const double *v) { EACH atomicAdd(&u[i], 0.5 * v[i]); }\n"
    "KERNEL(IF_QUAD, FIVE) { EACH {\n"
    "    double s = p[i] * p[i] - 4 * w[i] * q[i];\n"
    "    if (s >= 0) {\n"
    "        s = sqrt(s);\n"
    "        v[i] = (-p[i] + s) / (2 * w[i]);\n"
    "        u[i] = (-p[i] - s) / (2 * w[i]);\n"
    "    } else { v[i] = 0; u[i] = 0; }\n"
    "} }\n"
    "KERNEL(INIT3, FIVE) { EACH u[i] = v[i] = w[i] = -p[i] - q[i]; }\n"
    "KERNEL(INIT_VIEW1D, double *u) { EACH u[i] = (double)(i + 1) * 1.23e-6; }\n"
    "KERNEL(INIT_VIEW1D_OFFSET, double *u) {\n"
    "    long i = 1 + INDEX(x);\n"
    "    if (i <= n) u[i - 1] = (double)i * 1.23e-6;\n"
    "}\n"
    "KERNEL(MULADDSUB, FIVE) { EACH {\n"
    "    u[i] = p[i] * q[i]; v[i] = p[i] + q[i]; w[i] = p[i] - q[i];\n"
    "} }\n"
    "KERNEL(NESTED_INIT, double *u) {\n"
    "    long i = INDEX(x), j = INDEX(y), k = INDEX(z);\n"
    "    if (i < n && j < n && k < n) u[i + n * (j + n * k)] = 1e-8 * i * j * k;\n"
    "}\n"
    "KERNEL(PI_ATOMIC, double *u, double dx) { EACH {\n"
    "    double x = (i + 0.5) * dx;\n"
    "    atomicAdd(u, 4 * dx / (1 + x * x));\n"
    "} }\n"
    "KERNEL(REDUCE3_INT, const int *values, int *partials) {\n"
    "    extern __shared__ int sums[];\n"
    "    int *leasts = sums + blockDim.x, *mosts = leasts + blockDim.x;\n"
    "    int sum = 0, least = 2147483647, most = -least - 1;\n"
    "    STRIDE { sum += values[i]; least = min(least, values[i]); most = max(most, values[i]); }\n"
    "    sums[threadIdx.x] = sum; leasts[threadIdx.x] = least; mosts[threadIdx.x] = most;\n"
    "    FOLD {\n"
    "        sums[t] = sum += sums[t + kept];\n"
    "        leasts[t] = least = min(least, leasts[t + kept]);\n"
    "        mosts[t] = most = max(most, mosts[t + kept]);\n"
    "    }\n"
    "    int *own = partials + 3 * blockIdx.x;\n"
    "    if (threadIdx.x == 0) { own[0] = sum; own[1] = least; own[2] = most; }\n"
    "}\n"
    "KERNEL(TRAP_INT, double dx, double *partials) {\n"
    "    extern __shared__ double parts[];\n"
    "    double sum = 0;\n"
    "    STRIDE { double x = i * dx - 0.3; sum += 1 / sqrt(x * x + 0.25); }\n"
    "    parts[threadIdx.x] = sum;\n"
    "    FOLD parts[t] = sum += parts[t + kept];\n"
    "    if (threadIdx.x == 0) partials[blockIdx.x] = sum;\n"
    "}\n"
    // CG's sums are atomic, into cells that start as 0. That takes the fewest launches, and no
    // fixed order.
    "__device__ void add_to(double *total, double sum) {\n"
    "    __shared__ double warps[32];\n"
    "    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);\n"
    "    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;\n"
    "    __syncthreads();\n"
    "    if (threadIdx.x >= 32) return;\n"
    "    sum = threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : 0;\n"
    "    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);\n"
    "    if (threadIdx.x == 0) atomicAdd(total, sum);\n"
    "}\n"
    "__device__ double ratio(double a, double b) { return b > 0 ? a / b : 0; }\n"
    "#define STEP(name) KERNEL(name, double *u, double *r, double *p, double *q, \\\n"
    "                          const double *b, double *sums, unsigned side)\n"
    "STEP(CG) {\n"
    "    double sum = 0;\n"
    "    STRIDE { u[i] = 0; r[i] = p[i] = b[i]; sum += b[i] * b[i]; }\n"
    "    add_to(&sums[0], sum);\n"
    "}\n"
    "STEP(multiply) {\n"
    "    double sum = 0;\n"
    "    STRIDE {\n"
    "        unsigned at = i, x = at % side, y = at / side % side, z = at / side / side;\n"
    "        unsigned layer = side * side;\n"
    "        double product = 6 * p[i] - (x > 0 ? p[i - 1] : 0) - (x + 1 < side ? p[i + 1] : 0)\n"
    "            - (y > 0 ? p[i - side] : 0) - (y + 1 < side ? p[i + side] : 0)\n"
    "            - (z > 0 ? p[i - layer] : 0) - (z + 1 < side ? p[i + layer] : 0);\n"
    "        sum += p[i] * product;\n"
    "        q[i] = product;\n"
    "    }\n"
    "    add_to(&sums[1], sum);\n"
    "}\n"
    "STEP(advance) {\n"
    "    double sum = 0, alpha = ratio(sums[0], sums[1]);\n"
    "    STRIDE {\n"
    "        double rest = r[i] - alpha * q[i];\n"
    "        u[i] += alpha * p[i]; r[i] = rest; sum += rest * rest;\n"
    "    }\n"
    "    add_to(&sums[2], sum);\n"
    "}\n"
    "STEP(turn) { EACH p[i] = r[i] + ratio(sums[2], sums[0]) * p[i]; }\n";

struct baseline {
    struct cuda_driver cuda;
    void *module;
    void *stream;
    void *functions[KERNEL_COUNT];
    void *steps[3]; // Of CG.
    cub_function *algorithms[KERNEL_COUNT];
    void *scratch;
    size_t scratch_size;
    void *partials; // Pinned.
    unsigned block;
    unsigned reduction_blocks;
};

struct shape {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
};

// A warp along x, and the rest of the block along y and then z.
static struct shape shape_cube(unsigned threads, size_t side) {
    struct shape shape = {0};
    for (int d = 0; d < 3; d++) {
        unsigned along = threads;
        while (d < 2 && along % 2 == 0 && along / 2 >= (d == 0 ? size_min(WARP, side) : side)) {
            along /= 2;
        }
        shape.block[d] = d < 2 ? along : (unsigned)size_min(along, 64);
        shape.grid[d] = (unsigned)divide_up(side, shape.block[d]);
        threads /= along;
    }
    return shape;
}

static void combine(const struct baseline *baseline, struct problem *problem, unsigned blocks) {
    if (problem->kernel == TRAP_INT) {
        double sum = 0;
        for (unsigned i = 0; i < blocks; i++) {
            sum += ((const double *)baseline->partials)[i];
        }
        problem->result[0] = sum / (double)problem->n;
        return;
    }
    int32_t sum = 0;
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (const int32_t *own = baseline->partials; blocks > 0; blocks--, own += 3) {
        sum += own[0];
        least = own[1] < least ? own[1] : least;
        most = own[2] > most ? own[2] : most;
    }
    problem->result[0] = sum;
    problem->result[1] = least;
    problem->result[2] = most;
}

static ur_result_t solve(struct variant *variant, struct problem *problem) {
    const struct baseline *baseline = variant->state;
    const struct cuda_driver *cuda = &baseline->cuda;
    double **array = problem->array;
    double *sums = problem->sums;
    unsigned side = (unsigned)problem->side;
    void *arguments[] = {&problem->n, &array[0], &array[1], &array[2],
                         &array[3],   &array[4], &sums,     &side};
    unsigned block = (unsigned)align_up(baseline->block, WARP);
    unsigned blocks = (unsigned)divide_up((size_t)problem->n, block);
    unsigned summing_blocks = (unsigned)size_min(blocks, baseline->reduction_blocks);
    variant->block = block;
    TRY(cuda_check(cuda->cuMemsetD32Async(sums, 0, CG_SUMS * sizeof *sums / 4, baseline->stream)));
    TRY(cuda_check(cuda->cuLaunchKernel(baseline->functions[CG], summing_blocks, 1, 1, block, 1, 1,
                                        0, baseline->stream, arguments, NULL)));
    for (int step = 0; step < CG_STEPS; step++, sums += 2) {
        for (int i = 0; i < 3; i++) {
            TRY(cuda_check(cuda->cuLaunchKernel(baseline->steps[i], i < 2 ? summing_blocks : blocks,
                                                1, 1, block, 1, 1, 0, baseline->stream, arguments,
                                                NULL)));
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t call_cub(cub_function *function, struct cub_call *call) {
    int status = function(call);
    return status == 0 ? UR_RESULT_SUCCESS
                       : fail(UR_RESULT_ERROR_UNKNOWN, "CUB gave error %d", status);
}

static ur_result_t run_algorithm(struct baseline *baseline, struct problem *problem,
                                 size_t repetitions) {
    const struct cuda_driver *cuda = &baseline->cuda;
    cub_function *function = baseline->algorithms[problem->kernel];
    struct cub_call call = {
        .stream = baseline->stream, .n = (uint32_t)problem->n, .count = baseline->partials};
    TRY(call_cub(function, &call));
    if (call.size > baseline->scratch_size) {
        TRY(baseline->scratch ? cuda_check(cuda->cuMemFree(baseline->scratch)) : UR_RESULT_SUCCESS);
        baseline->scratch = NULL;
        baseline->scratch_size = 0;
        TRY(cuda_check(cuda->cuMemAlloc(&baseline->scratch, call.size)));
        baseline->scratch_size = call.size;
    }
    call.scratch = baseline->scratch;
    bool sorts = problem->kernel == SORTPAIRS || problem->kernel == SORTPAIRS_32;
    for (size_t i = 0; i < repetitions; i++, problem->sorts += sorts) {
        for (int a = 0; a < 4; a++) {
            call.array[a] = problem->array[a ^ problem->sorts % 2];
        }
        TRY(call_cub(function, &call));
        if (problem->kernel == INDEXLIST) {
            TRY(cuda_check(cuda->cuStreamSynchronize(baseline->stream)));
            problem->result[0] = (double)*call.count;
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t run_loop(struct variant *variant, struct problem *problem, size_t repetitions) {
    struct baseline *baseline = variant->state;
    const struct cuda_driver *cuda = &baseline->cuda;
    enum kernel kernel = problem->kernel;
    double dx = 1.0 / (double)problem->n;
    double **array = problem->array;
    void *arguments[] = {&problem->n, &array[0], &array[1], &array[2], &array[3], &array[4]};
    struct shape shape = {{(unsigned)divide_up((size_t)problem->n, baseline->block), 1, 1},
                          {baseline->block, 1, 1},
                          0};
    bool reduces = kernel == REDUCE3_INT || kernel == TRAP_INT;
    if (reduces) {
        shape.grid[0] = (unsigned)size_min(shape.grid[0], baseline->reduction_blocks);
        shape.shared_bytes =
            baseline->block * (kernel == TRAP_INT ? sizeof(double) : sizeof(int32_t[3]));
        arguments[1] = kernel == TRAP_INT ? &dx : arguments[1];
        arguments[2] = &baseline->partials;
    } else if (kernel == NESTED_INIT) {
        shape = shape_cube(baseline->block, (size_t)problem->side);
        arguments[0] = &problem->side;
    } else if (kernel == PI_ATOMIC) {
        arguments[2] = &dx;
    }
    variant->block = (size_t)shape.block[0] * shape.block[1] * shape.block[2];

    for (size_t i = 0; i < repetitions; i++) {
        TRY(cuda_check(cuda->cuLaunchKernel(baseline->functions[kernel], shape.grid[0],
                                            shape.grid[1], shape.grid[2], shape.block[0],
                                            shape.block[1], shape.block[2], shape.shared_bytes,
                                            baseline->stream, arguments, NULL)));
        if (reduces) {
            TRY(cuda_check(cuda->cuStreamSynchronize(baseline->stream)));
            combine(baseline, problem, shape.grid[0]);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t run(struct variant *variant, struct problem *problem, size_t repetitions) {
    struct baseline *baseline = variant->state;
    const struct cuda_driver *cuda = &baseline->cuda;
    bool is_algorithm = kernel_facts[problem->kernel].is_algorithm;
    variant->name = is_algorithm ? "CUB" : "CUDA";
    variant->block = 0;
    TRY(cuda_check(cuda->cuCtxSetCurrent(cuda->context)));
    if (problem->kernel == CG) {
        for (size_t i = 0; i < repetitions; i++) {
            TRY(solve(variant, problem));
        }
    } else {
        TRY(is_algorithm ? run_algorithm(baseline, problem, repetitions)
                         : run_loop(variant, problem, repetitions));
    }
    return cuda_check(cuda->cuStreamSynchronize(baseline->stream));
}

static ur_result_t load_cub(struct baseline *baseline, const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        char name[64];
        snprintf(name, sizeof name, "cub_%s", kernel_facts[kernel].name);
        if (kernel_facts[kernel].is_algorithm &&
            !(library && (baseline->algorithms[kernel] = dlsym(library, name)))) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s", dlerror());
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t variant_open_cuda(struct variant *variant, size_t block, const char *cub) {
    struct baseline *baseline = calloc(1, sizeof *baseline);
    *variant =
        (struct variant){.name = "CUDA", .run = run, .state = baseline, .lacks_algorithms = !cub};
    if (!baseline) {
        return fail_out_of_memory();
    }
    const yoke_place_info_t *place = yoke_place_info(yoke_here());
    struct cuda_driver *cuda = &baseline->cuda;
    baseline->block = (unsigned)block;
    baseline->reduction_blocks =
        place->compute_units * (unsigned)divide_up(THREADS_FOR_MULTIPROCESSOR, block);
    TRY(cuda_driver_open(cuda, place->device));

    SCOPED_TEXT(cubin);
    TRY(cuda_driver_compile(cuda, source, &cubin));
    TRY(cuda_check(cuda->cuModuleLoadData(&baseline->module, cubin.data)));
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (!kernel_facts[kernel].is_algorithm) {
            TRY(cuda_check(cuda->cuModuleGetFunction(&baseline->functions[kernel], baseline->module,
                                                     kernel_facts[kernel].name)));
        }
    }
    static const char *const steps[] = {"multiply", "advance", "turn"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        TRY(cuda_check(cuda->cuModuleGetFunction(&baseline->steps[i], baseline->module, steps[i])));
    }
    TRY(cub ? load_cub(baseline, cub) : UR_RESULT_SUCCESS);
    TRY(cuda_check(cuda->cuStreamCreate(&baseline->stream, CUDA_STREAM_NON_BLOCKING)));
    return cuda_check(
        cuda->cuMemAllocHost(&baseline->partials, baseline->reduction_blocks * sizeof(int32_t[3])));
}
