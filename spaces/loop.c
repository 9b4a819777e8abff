// yoke_for_each: checks a loop, and cuts it into launches that the device takes.
#include "spaces/loop.h"

#include "spaces/arguments.h"
#include "spaces/grid.h"
#include "spaces/reduction.h"

#include <inttypes.h>

// A CPU's thread keeps its whole share of a short loop, and so its data in its cache. A long loop's
// shares are cut into chunks, which an idle thread can take over.
#define TURNS_OF_A_CHUNK ((size_t)1 << 17)
#define MOST_CHUNKS 8
// The items of a GPU's group that lie along the first dimension, when there are others.
#define ROW_OF_GROUP 32

static yoke_status_t measure(const struct recipe *recipe, struct bounds *bounds, size_t *items) {
    *bounds = (struct bounds){{{0, 1}, {0, 1}, {0, 1}}};
    *items = 1;
    bool overflows = false;
    bool is_empty = false;
    for (unsigned d = 0; d < recipe->dimensions; d++) {
        const yoke_range_t_ *range = &recipe->ranges[d];
        if (range->end < range->first) {
            return fail(UR_RESULT_ERROR_INVALID_SIZE,
                        "the range of %s starts at %" PRId64 " and ends before that, at %" PRId64,
                        range->name, range->first, range->end);
        }
        bounds->of[d].first = range->first;
        overflows |= __builtin_sub_overflow(range->end, range->first, &bounds->of[d].count);
        overflows |= __builtin_mul_overflow(*items, (size_t)bounds->of[d].count, items);
        is_empty |= range->end == range->first;
    }
    // The margin lets a grid stride past the end.
    if (!is_empty && (overflows || *items > (size_t)1 << 62)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the loop has more than 2^62 turns");
    }
    return YOKE_OK;
}

// Fills the group from the first dimension on, and gives what one cannot use to the next.
static void shape_group(const yoke_place_t *place, const struct bounds *bounds, unsigned dimensions,
                        size_t items, size_t group_size[3]) {
    for (unsigned d = 0; d < dimensions; d++) {
        size_t along = items;
        size_t wanted = d == 0 ? size_min(ROW_OF_GROUP, (size_t)bounds->of[0].count)
                               : (size_t)bounds->of[d].count;
        bool lacks_rows = d == 0 && (size_t)bounds->of[0].count > wanted &&
                          (size_t)(bounds->of[1].count * bounds->of[2].count) * wanted < items;
        while (d + 1 < dimensions && !lacks_rows && along % 2 == 0 && along / 2 >= wanted) {
            along /= 2;
        }
        group_size[d] = size_min(along, place->limits.group_sizes[d]);
        items /= group_size[d];
    }
}

struct tiling {
    const yoke_place_t *place;
    const struct kernel *kernel;
    uint32_t bounds_index;
    const struct recipe *recipe;
    size_t group_size[3];
};

static yoke_status_t submit_tiles(const struct tiling *tiling, struct bounds bounds) {
    const yoke_place_t *place = tiling->place;
    size_t size[3];
    for (unsigned d = 0; d < tiling->recipe->dimensions; d++) {
        size_t group_size = tiling->group_size[d];
        int64_t most = (int64_t)size_min(size_min(place->limits.group_counts[d], MOST_ITEMS_ALONG) *
                                             group_size,
                                         MOST_ITEMS_ALONG);
        while (bounds.of[d].count > most) {
            struct bounds tile = bounds;
            tile.of[d].count = most;
            TRY(submit_tiles(tiling, tile));
            bounds.of[d].first += most;
            bounds.of[d].count -= most;
        }
        size[d] = divide_up((size_t)bounds.of[d].count, group_size) * group_size;
    }
    TRY(arguments_set_bounds(place, tiling->kernel, tiling->bounds_index, &bounds, tiling->recipe));
    return kernel_submit(place, tiling->kernel, tiling->recipe->dimensions, size,
                         tiling->group_size, false);
}

static yoke_status_t submit(const yoke_place_t *place, struct kernel *kernel,
                            const struct recipe *recipe, const struct bounds *bounds,
                            size_t items) {
    struct tiling tiling = {place, kernel, 0, recipe, {1, 1, 1}};
    TRY(arguments_set(place, kernel, recipe->call, &tiling.bounds_index));
    if (!place_is_cpu(place)) {
        shape_group(place, bounds, recipe->dimensions, kernel_loop_group_size(place, kernel),
                    tiling.group_size);
        return submit_tiles(&tiling, *bounds);
    }
    size_t threads = place->info.compute_units;
    size_t chunks = size_min(divide_up(items, threads * TURNS_OF_A_CHUNK), MOST_CHUNKS);
    size_t shares = size_min(items, threads * size_max(chunks, kernel_shares_of_a_thread(kernel)));
    TRY(arguments_set_bounds(place, kernel, tiling.bounds_index, bounds, recipe));
    return kernel_submit(place, kernel, 1, &shares, tiling.group_size, false);
}

// Tiles after the first start elsewhere.
static bool starts_at_zero(const yoke_place_t *place, const struct bounds *bounds) {
    bool does = !place_is_cpu(place);
    for (int d = 0; d < 3; d++) {
        does &= bounds->of[d].first == 0 &&
                (size_t)bounds->of[d].count <=
                    size_min(place->limits.group_counts[d], MOST_ITEMS_ALONG);
    }
    return does;
}

yoke_status_t loop_prepare(struct loop *loop, const yoke_call_t_ *call, const yoke_range_t_ *ranges,
                           unsigned dimensions, enum sharing sharing) {
    yoke_place_t *place = loop->place = yoke_here();
    loop->recipe = (struct recipe){.call = call,
                                   .ranges = ranges,
                                   .dimensions = dimensions,
                                   .sharing = sharing,
                                   .results = &loop->results};
    loop->members = 0;
    TRY(source_blame(call, results_read(place, call, &loop->results)));
    TRY(source_blame(call, measure(&loop->recipe, &loop->bounds, &loop->turns)));
    TRY(source_blame(call, place_start(place)));
    loop->recipe.starts_at_zero = starts_at_zero(place, &loop->bounds);
    return YOKE_OK;
}

yoke_status_t loop_run(struct loop *loop, loop_submitter *submit_kernel) {
    if (loop->results.count > 0) {
        return reduction_run(loop);
    }
    if (loop->turns == 0) {
        return YOKE_OK;
    }
    struct kernel *kernel;
    TRY(kernel_acquire(loop->place, &loop->recipe, &kernel));
    return kernel_release(loop->place, &loop->recipe, submit_kernel(loop, kernel));
}

static yoke_status_t submit_items(const struct loop *loop, struct kernel *kernel) {
    return submit(loop->place, kernel, &loop->recipe, &loop->bounds, loop->turns);
}

yoke_status_t yoke_for_each_(const yoke_call_t_ *call, const yoke_range_t_ *ranges,
                             unsigned dimensions) {
    struct loop loop;
    TRY(loop_prepare(&loop, call, ranges, dimensions, SHARING_BY_ITEM));
    return loop_run(&loop, submit_items);
}
