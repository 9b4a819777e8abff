#include "spaces/device_results.h"

#include "spaces/allocation.h"
#include "spaces/arguments.h"

// The most items that fold side by side: the size of the kernel's local array.
#define MOST_ITEMS 256

// clang-format off
YOKE_SOURCE(folding,
    YOKE_FUNCTION number fold(int32_t operation, number a, number b) {
        return operation == 0 ? (number)((summand)a + (summand)b)
             : operation == 1 ? YOKE_LEAST(a, b, 0) : YOKE_MOST(a, b, 0);
    }
    YOKE_GROUP_KERNEL(fold_partial_results, (YOKE_GLOBAL const number *, cells), (uint32_t, count),
                      (uint32_t, step), (int32_t, operation), (number, total),
                      (YOKE_GLOBAL number *, result)) {
        YOKE_LOCAL_ARRAY(number, totals, 256);
        const uint32_t me = (uint32_t)yoke_local_id(0);
        uint32_t left = (uint32_t)yoke_local_size(0);
        number mine = total;
        for (uint32_t i = me; i < count; i += left) {
            mine = fold(operation, mine, cells[i * step]);
        }
        totals[me] = mine;
        while (left > 1) {
            const uint32_t kept = (left + 1) / 2;
            yoke_group_barrier();
            if (me + kept < left) {
                totals[me] = mine = fold(operation, mine, totals[me + kept]);
            }
            left = kept;
        }
        if (me == 0) {
            *result = mine;
        }
    }
);
// clang-format on

// Signed sums wrap, as they do on the host.
static const char *const types[] = {
    [YOKE_INT32] = "typedef int32_t number; typedef uint32_t summand;",
    [YOKE_UINT32] = "typedef uint32_t number, summand;",
    [YOKE_INT64] = "typedef int64_t number; typedef uint64_t summand;",
    [YOKE_UINT64] = "typedef uint64_t number, summand;",
    [YOKE_FLOAT] = "typedef float number, summand;",
    [YOKE_DOUBLE] = "typedef double number, summand;",
};

yoke_status_t device_result_check(const yoke_place_t *place, const yoke_argument_t *reduction) {
    const char *result = reduction->value;
    if (!result) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER,
                    "the pointer for the result of %s is null", reduction->name);
    }
    TRY(allocation_check_reach(result, place, reduction->name));
    struct allocation around = allocation_around(result);
    bool fits = around.start ? reduction->size <= around.size - (size_t)(result - around.start)
                             : allocation_is_reachable(&around, place);
    return fits ? YOKE_OK
                : fail(UR_RESULT_ERROR_INVALID_SIZE,
                       "the result of %s at %p passes the end of its allocation", reduction->name,
                       (const void *)result);
}

static yoke_status_t submit(const yoke_place_t *place, struct kernel *kernel,
                            const yoke_call_t_ *call, size_t count) {
    size_t most = place_is_cpu(place) ? 1 : size_min(MOST_ITEMS, kernel->max_group_size);
    size_t items = size_max(size_min(count, most), 1);
    uint32_t next;
    TRY(arguments_set(place, kernel, call, &next));
    return kernel_enqueue(place, kernel, 1, &items, &items, false);
}

yoke_status_t device_result_submit(const yoke_argument_t *reduction, const char *cells,
                                   size_t count, size_t step) {
    static yoke_site_t_ site = {{"fold_partial_results", __FILE__, __LINE__}, __func__, 0};
    const yoke_source_t type = {types[reduction->scalar], __FILE__, __LINE__};
    const uint32_t cell_count = (uint32_t)count;
    const uint32_t cell_step = (uint32_t)(step / reduction->size);
    const int32_t operation = (int32_t)(reduction_operation(reduction) - YOKE_ROLE_SUM_);
    void *result = (void *)reduction->value;
    const union number start = reduction_identity(reduction);
    const yoke_argument_t total = {
        YOKE_ROLE_VALUE_, reduction->scalar, reduction->size, NULL, "total", &start};
    const yoke_argument_t list[] = {YOKE_ARGUMENTS_(type, (const void *)cells, cell_count,
                                                    cell_step, operation, total, result)};
    const yoke_call_t_ call = {&site, list, sizeof list / sizeof *list};
    const struct recipe recipe = {.call = &call, .kernels = &folding};

    yoke_place_t *place = yoke_here();
    struct kernel *kernel;
    TRY(kernel_acquire(place, &recipe, &kernel));
    return kernel_release(place, &recipe, submit(place, kernel, &call, count));
}
