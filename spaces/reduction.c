#include "spaces/reduction.h"

#include "spaces/grid.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static yoke_status_t submit(yoke_stream_t *stream, const struct loop *loop, struct kernel *kernel,
                            size_t *groups) {
    const struct results *results = &loop->results;
    const struct grid grid = grid_choose(loop, kernel);
    struct scratch *records = results->is_folded_in_place ? &stream->for_device : &stream->for_host;
    *groups = grid.groups;
    TRY(scratch_reserve(stream, records, grid.most_groups * results->record_size));
    struct relay relay = {.records = (uintptr_t)records->data, .earlier_count = -1};
    TRY(grid_submit(loop, kernel, grid, &relay));
    if (!results->is_folded_in_place) {
        return YOKE_OK;
    }

    relay.earlier = relay.records;
    relay.earlier_count = (int64_t)grid.groups;
    relay.records = 0;
    if (results->for_host > 0) {
        TRY(scratch_reserve(stream, &stream->for_host, results->record_size));
        relay.records = (uintptr_t)stream->for_host.data;
    }
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        relay.destinations[i] = result->is_left_in_place ? (uintptr_t)result->item->value : 0;
    }
    return grid_submit_fold(loop, kernel, grid, &relay);
}

// Signed sums wrap, as they do on a device. source.c gives the rule for a NaN.
#define ADD(type, sum_type, a, b) (type)((sum_type)(a) + (sum_type)(b))
#define TAKES_NAN(a, b) isnan((double)(keeps_nan ? (b) : (a)))
#define LEAST(type, sum_type, a, b) ((b) < (a) || TAKES_NAN(a, b) ? (b) : (a))
#define MOST(type, sum_type, a, b) ((b) > (a) || TAKES_NAN(a, b) ? (b) : (a))

// The thread has waited for this, and one chain of a thousand steps would show. So four quarters
// of the records are folded side by side, and then come in order.
#define FOLD(type, sum_type, combine, start)                                                       \
    do {                                                                                           \
        type parts[4] = {start, start, start, start};                                              \
        size_t quarter = count / 4 * step;                                                         \
        for (size_t at = 0; at < quarter; at += step) {                                            \
            _Pragma("GCC unroll 4") for (size_t i = 0; i < 4; i++) {                               \
                type cell = *(const type *)(cells + i * quarter + at);                             \
                parts[i] = combine(type, sum_type, parts[i], cell);                                \
            }                                                                                      \
        }                                                                                          \
        for (size_t i = 0; quarter > 0 && i < 4; i++) {                                            \
            total = combine(type, sum_type, total, parts[i]);                                      \
        }                                                                                          \
        for (size_t at = 4 * quarter; at < count * step; at += step) {                             \
            total = combine(type, sum_type, total, *(const type *)(cells + at));                   \
        }                                                                                          \
    } while (0)

#define DEFINE_FOLD(name, type, sum_type)                                                          \
    static void name(const struct result *result, const char *cells, size_t count, size_t step) {  \
        type total;                                                                                \
        memcpy(&total, result->item->value, sizeof total);                                         \
        bool keeps_nan = !isnan((double)total);                                                    \
        if (result->operation == OPERATION_SUM) {                                                  \
            FOLD(type, sum_type, ADD, 0);                                                          \
        } else if (result->operation == OPERATION_MIN) {                                           \
            FOLD(type, sum_type, LEAST, total);                                                    \
        } else {                                                                                   \
            FOLD(type, sum_type, MOST, total);                                                     \
        }                                                                                          \
        memcpy((void *)result->item->value, &total, sizeof total);                                 \
    }
DEFINE_FOLD(fold_int32, int32_t, uint32_t)
DEFINE_FOLD(fold_uint32, uint32_t, uint32_t)
DEFINE_FOLD(fold_int64, int64_t, uint64_t)
DEFINE_FOLD(fold_uint64, uint64_t, uint64_t)
DEFINE_FOLD(fold_float, float, float)
DEFINE_FOLD(fold_double, double, double)

static void (*const folds[])(const struct result *, const char *, size_t, size_t) = {
    [YOKE_INT32] = fold_int32,   [YOKE_UINT32] = fold_uint32, [YOKE_INT64] = fold_int64,
    [YOKE_UINT64] = fold_uint64, [YOKE_FLOAT] = fold_float,   [YOKE_DOUBLE] = fold_double,
};

static yoke_status_t fold_on_host(yoke_stream_t *stream, const struct results *results,
                                  size_t groups) {
    const void *records;
    TRY(scratch_read(stream, groups * results->record_size, &records));
    // The last step of a loop rounds as the others do, whatever mode the thread has chosen.
    femode_t own_mode;
    fegetmode(&own_mode);
    fesetmode(FE_DFL_MODE);
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        folds[result->item->scalar](result, (const char *)records + result->offset, groups,
                                    results->record_size);
    }
    fesetmode(&own_mode);
    return YOKE_OK;
}

static yoke_status_t copy_to_variables(yoke_stream_t *stream, const struct results *results) {
    const void *record;
    TRY(scratch_read(stream, results->record_size, &record));
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        if (!result->is_left_in_place) {
            memcpy((void *)result->item->value, (const char *)record + result->offset,
                   result->item->size);
        }
    }
    return YOKE_OK;
}

yoke_status_t reduction_run(const struct loop *loop) {
    const struct results *results = &loop->results;
    const yoke_call_t_ *call = loop->recipe.call;
    yoke_stream_t *stream = yoke_stream_here();
    if (loop->turns == 0 && results->for_host == results->count) {
        return source_blame(call, stream_wait(stream));
    }
    SCOPED_LOCK(&stream->scratch_lock);
    struct kernel *kernel;
    size_t groups;
    TRY(kernel_acquire(loop->place, &loop->recipe, &kernel));
    TRY(kernel_release(loop->place, &loop->recipe, submit(stream, loop, kernel, &groups)));
    if (results->for_host == 0) {
        return YOKE_OK;
    }
    return source_blame(call, results->is_folded_in_place ? copy_to_variables(stream, results)
                                                          : fold_on_host(stream, results, groups));
}
