// Also the queries that size a launch.
#include "adapters/core/commands/occupancy.h"

#include "adapters/core/schedule/queue.h"
#include "util/log.h"

#include <string.h>

static ur_result_t read_units(const struct device_facts *device, uint32_t *units) {
    struct reply reply = {.capacity = sizeof *units, .value = units, .number_size = sizeof *units};
    return device_ask(device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS, &reply);
}

// A sub-device that runs its parent's code has only its share of the parent's groups.
static ur_result_t count_resident_groups(const struct grid_rules *rules, const size_t group_size[3],
                                         size_t local_bytes, uint32_t *count) {
    const struct code *code = rules->function->code;
    const struct device_facts *whole = &code->context->members[code->member].device->facts;
    TRY(backend_function_resident_groups(rules->function->backend, group_size, local_bytes, count));
    if (rules->function->facts.one_group_reason && *count > 1) {
        *count = 1;
    }
    if (whole != rules->device && *count > 1) {
        uint32_t units;
        uint32_t all_units;
        TRY(read_units(rules->device, &units));
        TRY(read_units(whole, &all_units));
        *count = (uint32_t)size_max(1, (size_t)*count * units / size_max(1, all_units));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t occupancy_check(const struct grid_rules *rules, const char *name,
                            const struct launch *launch) {
    size_t groups = grid_volume(launch->group_count);
    if (!launch->cooperative) {
        return groups == 1 ? UR_RESULT_SUCCESS
                           : fail(UR_RESULT_ERROR_INVALID_OPERATION,
                                  "%s is a YOKE_GRID_KERNEL, so a launch of several groups needs "
                                  "the COOPERATIVE property",
                                  name);
    }
    const char *reason = rules->function->facts.one_group_reason;
    if (reason && groups > 1) {
        error_record(UR_RESULT_ERROR_OUT_OF_RESOURCES, 0,
                     "the cooperative launch of %s has %zu groups, and can have only 1: %s", name,
                     groups, reason);
        // libsycl's exception has only the code.
        log_warning("%s", error_last()->message);
        return UR_RESULT_ERROR_OUT_OF_RESOURCES;
    }
    uint32_t resident;
    TRY(count_resident_groups(rules, launch->group_size, launch->local_bytes, &resident));
    if (groups > resident) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "the cooperative launch of %s has %zu groups, and %s runs %u of that size "
                    "together",
                    name, groups, rules->device->name, resident);
    }
    return UR_RESULT_SUCCESS;
}

// The answer divides the global size, so that the client can launch with it.
ur_result_t core_kernel_get_suggested_local_work_size(ur_kernel_handle_t kernel,
                                                      ur_queue_handle_t queue, uint32_t dimensions,
                                                      const size_t *offset,
                                                      const size_t *global_size,
                                                      size_t *suggestion) {
    (void)offset;
    struct grid_rules rules;
    TRY(grid_find_rules(kernel, queue->context, queue->device, queue->member, &rules));
    struct launch launch = {.dimensions = dimensions, .group_size_is_free = true};
    grid_pad(launch.global_size, global_size, dimensions, 1);
    for (int i = 0; i < 3; i++) {
        launch.global_size[i] = size_max(launch.global_size[i], 1);
    }
    rules.style = KERNEL_GROUP;
    TRY(grid_count_groups(&rules, &launch));
    memcpy(suggestion, launch.group_size, dimensions * sizeof *suggestion);
    return UR_RESULT_SUCCESS;
}

// `dynamic_bytes` is all of the launch's dynamic local memory. The arguments set so far play no
// part: libsycl asks before it sets them, when they are still those of an earlier launch.
ur_result_t core_kernel_suggest_max_cooperative_group_count(ur_kernel_handle_t kernel,
                                                            ur_device_handle_t device,
                                                            uint32_t dimensions,
                                                            const size_t *local_size,
                                                            size_t dynamic_bytes, uint32_t *count) {
    struct grid_rules rules = {.device = &device->facts, .style = kernel->style};
    TRY(grid_require(rules.device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
                     "cooperative launch"));
    TRY(kernel_function_on_device(kernel, device, &rules.function));
    size_t group_size[3];
    grid_pad(group_size, local_size, dimensions, 1);
    if (grid_volume(group_size) == 0) {
        return fail(UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, "the group size has a 0 in it");
    }
    // libsycl gives the dimensions slowest first here, unlike in a launch.
    if (grid_check_group_size(&rules, group_size) != UR_RESULT_SUCCESS) {
        INVARIANT(dimensions >= 1 && dimensions <= 3);
        size_t last = group_size[dimensions - 1];
        group_size[dimensions - 1] = group_size[0];
        group_size[0] = last;
    }
    *count = 0;
    if (grid_check_group_size(&rules, group_size) != UR_RESULT_SUCCESS ||
        !grid_local_memory_fits(&rules, dynamic_bytes)) {
        return UR_RESULT_SUCCESS;
    }
    return count_resident_groups(&rules, group_size, dynamic_bytes, count);
}
