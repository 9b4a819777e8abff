#include "spaces/grid.h"

#include "spaces/arguments.h"

#include <string.h>

// Enough items on each of a GPU's compute units to hide the latency of its memory.
#define ITEMS_FOR_COMPUTE_UNIT 2048
// A team's turn has a loop in it, so a CPU's idle threads may have some to take over.
#define TEAM_SHARES_OF_A_THREAD 64

static size_t group_size_on_gpu(const struct loop *loop, const struct kernel *kernel) {
    const struct device_limits *limits = &loop->place->limits;
    size_t wished =
        loop->members > 0
            ? size_min(loop->members, size_min(kernel->max_group_size, limits->group_sizes[0]))
            : kernel_loop_group_size(loop->place, kernel);
    // Drivers keep some local memory for themselves.
    return size_min(wished, limits->local_bytes / 2 / loop_text_cell_size(&loop->recipe));
}

struct grid grid_choose(const struct loop *loop, const struct kernel *kernel) {
    const yoke_place_t *place = loop->place;
    bool has_teams = loop->recipe.sharing == SHARING_BY_TEAM;
    struct grid grid = {.group_size = 1, .most_groups = place->info.compute_units};
    if (place_is_cpu(place)) {
        grid.most_groups *= has_teams ? TEAM_SHARES_OF_A_THREAD : kernel_shares_of_a_thread(kernel);
    } else {
        grid.group_size = group_size_on_gpu(loop, kernel);
        grid.most_groups =
            loop->results.count > 0
                ? grid.most_groups * divide_up(ITEMS_FOR_COMPUTE_UNIT, grid.group_size)
                : size_min(place->limits.group_counts[0], MOST_ITEMS_ALONG / grid.group_size);
    }
    grid.groups =
        size_min(divide_up(loop->turns, has_teams ? 1 : grid.group_size), grid.most_groups);
    return grid;
}

// A result that is left in the place has no variable, and the host may not read its destination.
static yoke_status_t set_list(const struct loop *loop, struct kernel *kernel) {
    static const char unused[MOST_RESULT_SIZE];
    const struct results *results = &loop->results;
    yoke_call_t_ call = *loop->recipe.call;
    yoke_argument_t list[MAX_ARGUMENTS];
    if (results->for_host < results->count) {
        memcpy(list, call.arguments, call.argument_count * sizeof *list);
        for (size_t i = 0; i < results->count; i++) {
            if (results->of[i].is_left_in_place) {
                list[results->of[i].item - call.arguments].value = unused;
            }
        }
        call.arguments = list;
    }
    uint32_t next;
    return arguments_set(loop->place, kernel, &call, &next);
}

static uint32_t bounds_index(const yoke_call_t_ *call) {
    uint32_t index = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        yoke_role_t_ role = call->arguments[i].role;
        index += role == YOKE_ROLE_VIEW_ ? 2 : role != YOKE_ROLE_SOURCE_;
    }
    return index;
}

static yoke_status_t set_rest(const struct loop *loop, const struct kernel *kernel,
                              const struct bounds *bounds, const struct relay *relay,
                              size_t group_size) {
    const yoke_place_t *place = loop->place;
    uint32_t index = bounds_index(loop->recipe.call);
    TRY(arguments_set_bounds(place, kernel, index++, bounds, &loop->recipe));
    if (relay) {
        size_t size = offsetof(struct relay, destinations) +
                      loop->results.count * sizeof *relay->destinations;
        TRY(place_status(place, urKernelSetArgValue(kernel->handle, index++, size, NULL, relay),
                         "passing the results"));
    }
    size_t cells = group_size * loop_text_cell_size(&loop->recipe);
    return place_is_cpu(place)
               ? YOKE_OK
               : place_status(place, urKernelSetArgLocal(kernel->handle, index, cells, NULL),
                              "reserving local memory");
}

yoke_status_t grid_submit(const struct loop *loop, struct kernel *kernel, struct grid grid,
                          const struct relay *relay) {
    TRY(set_list(loop, kernel));
    if (grid.groups == 0) {
        return YOKE_OK;
    }
    TRY(set_rest(loop, kernel, &loop->bounds, relay, grid.group_size));
    return kernel_submit(loop->place, kernel, 1, &(size_t){grid.groups * grid.group_size},
                         &grid.group_size, false);
}

yoke_status_t grid_submit_fold(const struct loop *loop, struct kernel *kernel, struct grid grid,
                               const struct relay *relay) {
    size_t items = size_max(size_min(grid.groups, grid.group_size), 1);
    TRY(set_rest(loop, kernel, &(struct bounds){0}, relay, items));
    return kernel_enqueue(loop->place, kernel, 1, &items, &items, false);
}
