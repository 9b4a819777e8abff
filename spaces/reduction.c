#include "spaces/reduction.h"

#include "spaces/arguments.h"
#include "spaces/device_results.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Enough items on each of a GPU's compute units to hide the latency of its memory.
#define ITEMS_FOR_COMPUTE_UNIT 2048

static void free_partials(yoke_stream_t *stream, struct partials *partials) {
    if (partials == &stream->for_host) {
        free(stream->for_host_copy);
        stream->for_host_copy = NULL;
    }
    if (partials->cells) {
        urUSMFree(stream->place->info.context, partials->cells);
    }
    *partials = (struct partials){0};
}

void reduction_free_partials(yoke_stream_t *stream) {
    free_partials(stream, &stream->for_host);
    free_partials(stream, &stream->for_device);
}

static struct partials *partials_of(yoke_stream_t *stream, const struct recipe *recipe) {
    ASSERT_LOCKED(&stream->reduction_lock);
    return recipe->reductions_to_host > 0 ? &stream->for_host : &stream->for_device;
}

static yoke_status_t reserve_partials(yoke_stream_t *stream, struct partials *partials,
                                      size_t size) {
    if (size <= partials->size) {
        return YOKE_OK;
    }
    free_partials(stream, partials);
    const yoke_place_info_t *info = &stream->place->info;
    bool is_for_host = partials == &stream->for_host;
    bool is_pinned = is_for_host && stream->place->limits.has_pinned_memory;
    ur_result_t result =
        is_pinned
            ? urUSMHostAlloc(info->context, NULL, NULL, size, &partials->cells)
            : urUSMDeviceAlloc(info->context, info->device, NULL, NULL, size, &partials->cells);
    TRY(place_status(stream->place, result, "allocating a reduction's partial results"));
    keep_until_exit(partials->cells);
    if (is_for_host && !is_pinned && !(stream->for_host_copy = malloc(size))) {
        return fail_out_of_memory();
    }
    partials->size = size;
    return YOKE_OK;
}

static yoke_status_t submit(yoke_stream_t *stream, struct kernel *kernel,
                            const struct recipe *recipe, const struct bounds *bounds, size_t items,
                            size_t *groups) {
    const yoke_place_t *place = stream->place;
    struct partials *partials = partials_of(stream, recipe);
    size_t cells_size = recipe->reductions * CELL_SIZE;
    size_t group_size = 1;
    size_t most_groups = place->info.compute_units;
    if (place_is_cpu(place)) {
        most_groups *= kernel_shares_of_a_thread(kernel);
    } else {
        // Drivers keep some local memory for themselves.
        group_size = size_min(kernel_loop_group_size(place, kernel),
                              place->limits.local_bytes / 2 / cells_size);
        most_groups *= divide_up(ITEMS_FOR_COMPUTE_UNIT, group_size);
    }
    *groups = size_min(divide_up(items, group_size), most_groups);
    TRY(reserve_partials(stream, partials, most_groups * cells_size));

    uint32_t index;
    TRY(arguments_set(place, kernel, recipe->call, &index));
    ur_kernel_handle_t handle = kernel->handle;
    const char *action = "passing the reduction";
    TRY(arguments_set_bounds(place, kernel, index, bounds, recipe));
    TRY(place_status(place, urKernelSetArgPointer(handle, index + 1, NULL, partials->cells),
                     action));
    if (!place_is_cpu(place)) {
        TRY(place_status(
            place, urKernelSetArgLocal(handle, index + 2, group_size * cells_size, NULL), action));
    }
    return kernel_submit(place, kernel, 1, &(size_t){*groups * group_size}, &group_size, false);
}

// Signed sums wrap, as they do on a device. source.c gives the rule for a NaN.
#define DEFINE_FOLD(name, type, sum_type)                                                          \
    static void name(const yoke_argument_t *argument, const char *cells, size_t size,              \
                     size_t step) {                                                                \
        type result;                                                                               \
        memcpy(&result, argument->value, sizeof result);                                           \
        bool keeps_nan = !isnan((double)result);                                                   \
        for (size_t i = 0; i < size; i += step) {                                                  \
            type cell = *(const type *)(cells + i);                                                \
            if (argument->role == YOKE_ROLE_SUM_) {                                                \
                result = (type)((sum_type)result + (sum_type)cell);                                \
            } else if ((argument->role == YOKE_ROLE_MIN_ ? cell < result : cell > result) ||       \
                       isnan((double)(keeps_nan ? cell : result))) {                               \
                result = cell;                                                                     \
            }                                                                                      \
        }                                                                                          \
        memcpy((void *)argument->value, &result, sizeof result);                                   \
    }
DEFINE_FOLD(fold_int32, int32_t, uint32_t)
DEFINE_FOLD(fold_uint32, uint32_t, uint32_t)
DEFINE_FOLD(fold_int64, int64_t, uint64_t)
DEFINE_FOLD(fold_uint64, uint64_t, uint64_t)
DEFINE_FOLD(fold_float, float, float)
DEFINE_FOLD(fold_double, double, double)

static void (*const folds[])(const yoke_argument_t *, const char *, size_t, size_t) = {
    [YOKE_INT32] = fold_int32,   [YOKE_UINT32] = fold_uint32, [YOKE_INT64] = fold_int64,
    [YOKE_UINT64] = fold_uint64, [YOKE_FLOAT] = fold_float,   [YOKE_DOUBLE] = fold_double,
};

static yoke_status_t collect(yoke_stream_t *stream, const struct recipe *recipe, size_t groups) {
    size_t record_size = recipe->reductions * recipe->cell_size;
    if (groups == 0) {
        return stream_wait(stream);
    }
    if (!stream->for_host_copy) {
        TRY(stream_wait(stream));
    } else {
        TRY(place_status(stream->place,
                         urEnqueueUSMMemcpy(stream->queue, true, stream->for_host_copy,
                                            stream->for_host.cells, groups * record_size, 0, NULL,
                                            NULL),
                         "reading a reduction's partial results"));
    }
    // The last step of a loop rounds as the others do, whatever mode the thread has chosen.
    femode_t own_mode;
    fegetmode(&own_mode);
    fesetmode(FE_DFL_MODE);
    const char *cell = stream->for_host_copy ? stream->for_host_copy : stream->for_host.cells;
    for (size_t i = 0; i < recipe->call->argument_count; i++) {
        const yoke_argument_t *argument = &recipe->call->arguments[i];
        if (is_reduction(argument) && !is_left_in_place(argument)) {
            folds[argument->scalar](argument, cell, groups * record_size, record_size);
        }
        cell += is_reduction(argument) ? recipe->cell_size : 0;
    }
    fesetmode(&own_mode);
    return YOKE_OK;
}

static yoke_status_t leave_in_place(yoke_stream_t *stream, const struct recipe *recipe,
                                    size_t groups) {
    const char *cells = partials_of(stream, recipe)->cells;
    size_t offset = 0;
    for (size_t i = 0; i < recipe->call->argument_count; i++) {
        const yoke_argument_t *argument = &recipe->call->arguments[i];
        if (is_left_in_place(argument)) {
            TRY(device_result_submit(argument, groups > 0 ? cells + offset : NULL, groups,
                                     recipe->reductions * recipe->cell_size));
        }
        offset += is_reduction(argument) ? recipe->cell_size : 0;
    }
    return YOKE_OK;
}

yoke_status_t reduction_run(const struct recipe *recipe, const struct bounds *bounds,
                            size_t items) {
    yoke_stream_t *stream = yoke_stream_here();
    SCOPED_LOCK(&stream->reduction_lock);
    size_t groups = 0;
    if (items > 0) {
        struct kernel *kernel;
        TRY(kernel_acquire(stream->place, recipe, &kernel));
        TRY(kernel_release(stream->place, recipe,
                           submit(stream, kernel, recipe, bounds, items, &groups)));
    }
    TRY(source_blame(recipe->call, leave_in_place(stream, recipe, groups)));
    return recipe->reductions_to_host > 0
               ? source_blame(recipe->call, collect(stream, recipe, groups))
               : YOKE_OK;
}
