#include "tools/bench/kernels_suite.h"

#include "util/clock.h"

#include <math.h>

const struct kernel_facts kernel_facts[KERNEL_COUNT] = {
    [DAXPY] = {"DAXPY", 2, 1, 24, 0, false},
    [DAXPY_ATOMIC] = {"DAXPY_ATOMIC", 2, 1, 24, 0, false},
    [IF_QUAD] = {"IF_QUAD", 5, 2, 40, 0, false},
    [INIT3] = {"INIT3", 5, 3, 40, 0, false},
    [INIT_VIEW1D] = {"INIT_VIEW1D", 1, 1, 8, 0, false},
    [INIT_VIEW1D_OFFSET] = {"INIT_VIEW1D_OFFSET", 1, 1, 8, 0, false},
    [MULADDSUB] = {"MULADDSUB", 5, 3, 40, 0, false},
    [NESTED_INIT] = {"NESTED_INIT", 1, 1, 8, 0, false},
    [PI_ATOMIC] = {"PI_ATOMIC", 1, 1, 0, 0, false},
    [REDUCE3_INT] = {"REDUCE3_INT", 1, 0, 4, 0x1, false},
    [TRAP_INT] = {"TRAP_INT", 0, 0, 0, 0, false},
    [INDEXLIST] = {"INDEXLIST", 2, 1, 10, 0x1, true},
    [SCAN] = {"SCAN", 2, 1, 16, 0, true},
    // A baseline's sort has spare keys and values.
    [SORTPAIRS] = {"SORTPAIRS", 4, 2, 32, 0, true},
    [SCAN_32] = {"SCAN_32", 2, 1, 8, 0x3, true},
    [SORTPAIRS_32] = {"SORTPAIRS_32", 4, 2, 16, 0xF, true},
    [CG] = {"CG", 5, 1, 0, 0, false},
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
    YOKE_FUNCTION uint64_t noise(int64_t i, int32_t array) {
        uint64_t bits = (uint64_t)(4 * i + array + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93U;
        return bits ^ bits >> 32;
    }
    // Half of the random doubles are negative. The others are larger, so that no sum cancels.
    YOKE_FUNCTION void set_first(YOKE_GLOBAL double *values, int64_t i, int64_t n, int32_t array,
                                 bool is_narrow, bool is_random) {
        const double random = (double)(int64_t)noise(i, array) * 0x1p-63;
        if (is_narrow) {
            ((YOKE_GLOBAL uint32_t *)values)[i] =
                is_random ? (uint32_t)noise(i, array) : (uint32_t)first_integer(i, n);
        } else {
            values[i] = !is_random ? first_value(i, array) : random < 0 ? random : 4 * random;
        }
    }
    YOKE_FUNCTION double weighted(YOKE_GLOBAL const double *values, int64_t i, int32_t array,
                                  bool is_narrow) {
        const double weight = 1 + array + (double)(i % 127) / 128;
        return weight * (is_narrow ? ((YOKE_GLOBAL const uint32_t *)values)[i] : values[i]);
    }
);
// clang-format on

static int64_t array_length(const struct problem *problem) {
    return problem->kernel == PI_ATOMIC ? 1 : problem->n;
}

static bool array_is_narrow(const struct problem *problem, int32_t array) {
    return kernel_facts[problem->kernel].narrow >> array & 1;
}

ur_result_t problem_init(struct problem *problem, enum kernel kernel, size_t size) {
    int64_t side = llround(cbrt((double)size));
    bool is_cube = kernel == NESTED_INIT || kernel == CG;
    *problem = (struct problem){
        .n = is_cube ? side * side * side : (int64_t)size, .side = side, .kernel = kernel};
    for (int32_t i = 0; i < (int32_t)kernel_facts[kernel].arrays; i++) {
        size_t element_size = array_is_narrow(problem, i) ? sizeof(int32_t) : sizeof(double);
        problem->array[i] = yoke_alloc(YOKE_HERE, (size_t)array_length(problem) * element_size);
        if (!problem->array[i]) {
            return library_status(yoke_error_status());
        }
    }
    problem->sums = yoke_alloc(YOKE_HERE, CG_SUMS * sizeof *problem->sums);
    return problem->sums ? UR_RESULT_SUCCESS : library_status(yoke_error_status());
}

void problem_deinit(struct problem *problem) {
    for (unsigned i = 0; i < MAX_ARRAYS; i++) {
        yoke_free(problem->array[i]);
    }
    yoke_free(problem->sums);
}

static yoke_status_t reset_array(const struct problem *problem, int32_t array, bool sequentially) {
    double *values = problem->array[array];
    const int64_t n = array_length(problem);
    const bool is_narrow = array_is_narrow(problem, array);
    const bool is_random = kernel_facts[problem->kernel].is_algorithm;
    if (!sequentially) {
        return yoke_for_each((i, n), (data, values, n, array, is_narrow, is_random),
                             set_first(values, i, n, array, is_narrow, is_random));
    }
    for (int64_t i = 0; i < n; i++) {
        set_first(values, i, n, array, is_narrow, is_random);
    }
    return YOKE_OK;
}

static yoke_status_t add_weighted(const struct problem *problem, int32_t array, bool sequentially,
                                  double *checksum) {
    const double *values = problem->array[array];
    const int64_t n =
        problem->kernel == INDEXLIST ? (int64_t)problem->result[0] : array_length(problem);
    const bool is_narrow = array_is_narrow(problem, array);
    double sum = 0;
    yoke_status_t status = YOKE_OK;
    if (sequentially) {
        long double precise = 0;
        for (int64_t i = 0; i < n; i++) {
            precise += weighted(values, i, array, is_narrow);
        }
        sum = (double)precise;
    } else {
        status = yoke_for_each((i, n), (data, array, values, is_narrow, YOKE_SUM(sum)),
                               sum += weighted(values, i, array, is_narrow));
    }
    *checksum += sum;
    return status;
}

ur_result_t variant_check(struct variant *variant, struct problem *problem, double *checksum) {
    if (variant->ask_elsewhere) {
        return variant->ask_elsewhere(variant, problem, 0, checksum);
    }
    const struct kernel_facts *facts = &kernel_facts[problem->kernel];
    problem->result[0] = problem->result[1] = problem->result[2] = 0;
    problem->sorts = 0;
    for (int32_t array = 0; array < (int32_t)facts->arrays; array++) {
        TRY(library_status(reset_array(problem, array, variant->is_sequential)));
    }
    TRY(library_status(yoke_wait()));
    TRY(variant->run(variant, problem, 1));
    *checksum = problem->result[0] + 3 * problem->result[1] + 7 * problem->result[2];
    for (int32_t array = 0; array < (int32_t)facts->outputs; array++) {
        TRY(library_status(add_weighted(problem, array, variant->is_sequential, checksum)));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t variant_time(struct variant *variant, struct problem *problem, size_t repetitions,
                         double *seconds) {
    if (variant->ask_elsewhere) {
        return variant->ask_elsewhere(variant, problem, repetitions, seconds);
    }
    uint64_t start = clock_now();
    TRY(variant->run(variant, problem, repetitions));
    *seconds = (double)(clock_now() - start) * 1e-9 / (double)repetitions;
    return UR_RESULT_SUCCESS;
}
