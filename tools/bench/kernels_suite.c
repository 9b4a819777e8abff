#include "tools/bench/kernels_suite.h"

#include <math.h>

const struct kernel_facts kernel_facts[KERNEL_COUNT] = {
    [DAXPY] = {"DAXPY", 2, 1, 24},
    [DAXPY_ATOMIC] = {"DAXPY_ATOMIC", 2, 1, 24},
    [IF_QUAD] = {"IF_QUAD", 5, 2, 40},
    [INIT3] = {"INIT3", 5, 3, 40},
    [INIT_VIEW1D] = {"INIT_VIEW1D", 1, 1, 8},
    [INIT_VIEW1D_OFFSET] = {"INIT_VIEW1D_OFFSET", 1, 1, 8},
    [MULADDSUB] = {"MULADDSUB", 5, 3, 40},
    [NESTED_INIT] = {"NESTED_INIT", 1, 1, 8},
    [PI_ATOMIC] = {"PI_ATOMIC", 1, 1, 0},
    [REDUCE3_INT] = {"REDUCE3_INT", 1, 0, 4},
    [TRAP_INT] = {"TRAP_INT", 0, 0, 0},
};

// Inputs are exact in binary, so IF_QUAD takes the same branches everywhere, and it takes both.
// The weights make a checksum depend on where a value is.
// clang-format off
YOKE_COMMON(data,
    YOKE_FUNCTION double first_value(int64_t i, int32_t array) {
        return (double)(1 + (i + 5 * array) % (13 + 2 * array)) * (array == 3 ? 0.25 : 0.125);
    }
    YOKE_FUNCTION int32_t first_integer(int64_t i, int64_t n) {
        return i == n / 3 ? -5000 : i == n / 2 ? 7001 : (int32_t)(i % 201) - 100;
    }
    YOKE_FUNCTION double weight(int64_t i, int32_t array) {
        return 1 + array + (double)(i % 127) / 128;
    }
);
// clang-format on

static int64_t array_length(const struct problem *problem) {
    return problem->kernel == PI_ATOMIC ? 1 : problem->n;
}

ur_result_t problem_init(struct problem *problem, enum kernel kernel, size_t size) {
    int64_t side = llround(cbrt((double)size));
    *problem = (struct problem){.n = kernel == NESTED_INIT ? side * side * side : (int64_t)size,
                                .side = side,
                                .kernel = kernel};
    size_t element_size = kernel == REDUCE3_INT ? sizeof(int32_t) : sizeof(double);
    for (unsigned i = 0; i < kernel_facts[kernel].arrays; i++) {
        problem->array[i] = yoke_alloc(YOKE_HERE, (size_t)array_length(problem) * element_size);
        if (!problem->array[i]) {
            return library_status(yoke_error_status());
        }
    }
    return UR_RESULT_SUCCESS;
}

void problem_deinit(struct problem *problem) {
    for (unsigned i = 0; i < MAX_ARRAYS; i++) {
        yoke_free(problem->array[i]);
    }
}

static yoke_status_t reset_integers(int32_t *values, int64_t n, bool sequentially) {
    if (!sequentially) {
        return yoke_for_each((i, n), (data, n, values), values[i] = first_integer(i, n));
    }
    for (int64_t i = 0; i < n; i++) {
        values[i] = first_integer(i, n);
    }
    return YOKE_OK;
}

static yoke_status_t reset_values(double *values, int64_t n, int32_t array, bool sequentially) {
    if (!sequentially) {
        return yoke_for_each((i, n), (data, array, values), values[i] = first_value(i, array));
    }
    for (int64_t i = 0; i < n; i++) {
        values[i] = first_value(i, array);
    }
    return YOKE_OK;
}

ur_result_t problem_reset(struct problem *problem, bool sequentially) {
    int64_t n = array_length(problem);
    problem->result[0] = problem->result[1] = problem->result[2] = 0;
    for (int32_t array = 0; array < (int32_t)kernel_facts[problem->kernel].arrays; array++) {
        void *values = problem->array[array];
        TRY(library_status(problem->kernel == REDUCE3_INT
                               ? reset_integers(values, n, sequentially)
                               : reset_values(values, n, array, sequentially)));
    }
    return library_status(yoke_wait());
}

static yoke_status_t add_weighted(const double *values, int64_t n, int32_t array, bool sequentially,
                                  double *checksum) {
    double sum = 0;
    yoke_status_t status = YOKE_OK;
    if (sequentially) {
        long double precise = 0;
        for (int64_t i = 0; i < n; i++) {
            precise += values[i] * weight(i, array);
        }
        sum = (double)precise;
    } else {
        status = yoke_for_each((i, n), (data, array, values, YOKE_SUM(sum)),
                               sum += values[i] * weight(i, array));
    }
    *checksum += sum;
    return status;
}

ur_result_t problem_checksum(const struct problem *problem, bool sequentially, double *checksum) {
    *checksum = problem->result[0] + 3 * problem->result[1] + 7 * problem->result[2];
    for (int32_t array = 0; array < (int32_t)kernel_facts[problem->kernel].outputs; array++) {
        TRY(library_status(add_weighted(problem->array[array], array_length(problem), array,
                                        sequentially, checksum)));
    }
    return UR_RESULT_SUCCESS;
}
