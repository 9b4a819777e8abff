// Launches of the program's own kernels.
#include "spaces/arguments.h"

static yoke_status_t submit(const yoke_place_t *place, struct kernel *kernel,
                            const yoke_call_t_ *call, const yoke_sizes_t *size,
                            const yoke_sizes_t *group_size) {
    bool runtime_chooses = group_size->count == 1 && group_size->of[0] == 0;
    if (size->count > 3 || (!runtime_chooses && group_size->count != size->count)) {
        return fail(UR_RESULT_ERROR_INVALID_WORK_DIMENSION,
                    "the size has %zu dimensions and the group %zu; both need the same 1 to 3",
                    size->count, group_size->count);
    }
    uint32_t count;
    TRY(arguments_set(place, kernel, call, &count));
    return kernel_submit(place, kernel, (unsigned)size->count, size->of,
                         runtime_chooses ? NULL : group_size->of, false);
}

// The most that the runtime's layout can need: it aligns each local argument to 128 bytes or less.
static size_t local_bytes(const yoke_call_t_ *call) {
    size_t bytes = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role == YOKE_ROLE_LOCAL_) {
            bytes = divide_up(bytes, 128) * 128 + call->arguments[i].size;
        }
    }
    return bytes;
}

static yoke_status_t ask_occupancy(const yoke_place_t *place, const struct kernel *kernel,
                                   const yoke_call_t_ *call, size_t group_size,
                                   yoke_occupancy_t *occupancy) {
    // On the host, a group is a thread, and more items in it only take turns.
    if (group_size == 0) {
        group_size =
            place == yoke_host() ? 1 : size_min(DEFAULT_GROUP_SIZE, kernel->max_group_size);
    }
    uint32_t resident = 0;
    TRY(place_status(place,
                     urKernelSuggestMaxCooperativeGroupCount(kernel->handle, place->info.device, 1,
                                                             &group_size, local_bytes(call),
                                                             &resident),
                     "sizing the grid"));
    *occupancy = (yoke_occupancy_t){resident, group_size, kernel->max_group_size};
    return YOKE_OK;
}

static yoke_status_t submit_cooperative(const yoke_place_t *place, struct kernel *kernel,
                                        const yoke_call_t_ *call, size_t items,
                                        size_t wished_size) {
    uint32_t count;
    yoke_occupancy_t occupancy;
    TRY(arguments_set(place, kernel, call, &count));
    TRY(ask_occupancy(place, kernel, call, wished_size, &occupancy));
    size_t group_size = occupancy.group_size;
    if (occupancy.groups == 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "%s cannot run a group of %zu items with %zu bytes of local arguments",
                    place->info.selector, group_size, local_bytes(call));
    }
    size_t size = size_min(divide_up(items, group_size), occupancy.groups) * group_size;
    return kernel_submit(place, kernel, 1, &size, &group_size, true);
}

yoke_status_t yoke_launch_(const yoke_call_t_ *call, yoke_source_t source, yoke_sizes_t size,
                           yoke_sizes_t group_size) {
    yoke_place_t *place = yoke_here();
    const struct recipe recipe = {.call = call, .kernels = &source};
    struct kernel *kernel;
    TRY(source_blame(call, place_start(place)));
    TRY(kernel_acquire(place, &recipe, &kernel));
    return kernel_release(place, &recipe, submit(place, kernel, call, &size, &group_size));
}

yoke_status_t yoke_launch_cooperative_(const yoke_call_t_ *call, yoke_source_t source, size_t items,
                                       size_t group_size) {
    yoke_place_t *place = yoke_here();
    const struct recipe recipe = {.call = call, .kernels = &source};
    struct kernel *kernel;
    TRY(source_blame(call, place_start(place)));
    TRY(kernel_acquire(place, &recipe, &kernel));
    return kernel_release(place, &recipe,
                          submit_cooperative(place, kernel, call, items, group_size));
}

yoke_status_t yoke_occupancy_(const yoke_call_t_ *call, yoke_source_t source, size_t group_size,
                              yoke_occupancy_t *occupancy) {
    yoke_place_t *place = yoke_here();
    const struct recipe recipe = {.call = call, .kernels = &source};
    struct kernel *kernel;
    TRY(source_blame(call, occupancy ? place_start(place) : fail_null("the occupancy")));
    TRY(kernel_acquire(place, &recipe, &kernel));
    return kernel_release(place, &recipe,
                          ask_occupancy(place, kernel, call, group_size, occupancy));
}
