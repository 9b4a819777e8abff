// Launching kernels, and the queries that size a launch.
#include "adapters/core/buffer.h"
#include "adapters/core/grid.h"
#include "adapters/core/image.h"
#include "adapters/core/recording.h"
#include "util/numbers.h"

#include <string.h>

static size_t volume(const size_t sizes[3]) {
    return saturating_multiply_add(saturating_multiply_add(sizes[0], sizes[1], 0), sizes[2], 0);
}

static ur_result_t find_rules(ur_kernel_handle_t kernel, ur_queue_handle_t queue,
                              struct grid_rules *rules) {
    if (kernel->context != queue->context) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL,
                    "the kernel and the queue belong to different contexts");
    }
    rules->device = &queue->device->facts;
    rules->style = kernel->style;
    return kernel_function(kernel, queue->member, &rules->function);
}

static ur_result_t require(const struct device_facts *device,
                           ur_kernel_launch_properties_flag_t capability, const char *name) {
    if (!(device->launch_capabilities & capability)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no %s", device->name, name);
    }
    return UR_RESULT_SUCCESS;
}

// Scratch memory starts the launch's local bytes.
__attribute__((noinline)) static ur_result_t
apply_property(const struct device_facts *device, const ur_kernel_launch_property_t *property,
               struct launch *launch) {
    switch (property->id) {
    case UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE:
    // This permits an overlap that no backend makes.
    case UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE:
        return UR_RESULT_SUCCESS;
    case UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE:
        launch->cooperative = property->value.cooperative != 0;
        return launch->cooperative ? require(device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
                                             "cooperative launch")
                                   : UR_RESULT_SUCCESS;
    case UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION:
        // Alone among a launch's sizes, these come slowest dimension first.
        for (uint32_t i = 0; i < 3; i++) {
            launch->cluster_size[i] =
                i < launch->dimensions ? property->value.clusterDim[launch->dimensions - 1 - i] : 1;
            if (launch->cluster_size[i] == 0) {
                return fail(UR_RESULT_ERROR_INVALID_VALUE, "a cluster dimension is 0");
            }
        }
        return require(device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION, "clusters");
    case UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY:
        launch->local_bytes = size_min(property->value.workgroup_mem_size, PTRDIFF_MAX);
        return launch->local_bytes > 0
                   ? require(device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
                             "scratch memory for groups")
                   : UR_RESULT_SUCCESS;
    default:
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "%d is not a launch property",
                    property->id);
    }
}

static bool local_memory_fits(const struct grid_rules *rules, size_t dynamic_bytes) {
    return range_fits(rules->function->facts.fixed_local_bytes, dynamic_bytes,
                      rules->device->local_memory_size);
}

// Groups that wait for one another hang unless all of them run at once.
__attribute__((noinline)) static ur_result_t
check_residency(const struct grid_rules *rules, const char *name, const struct launch *launch) {
    size_t groups = volume(launch->group_count);
    if (!launch->cooperative) {
        return groups == 1 ? UR_RESULT_SUCCESS
                           : fail(UR_RESULT_ERROR_INVALID_OPERATION,
                                  "%s is a YOKE_GRID_KERNEL, so a launch of several groups needs "
                                  "the COOPERATIVE property",
                                  name);
    }
    uint32_t resident;
    TRY(backend_function_resident_groups(launch->function, launch->group_size, launch->local_bytes,
                                         &resident));
    if (groups > resident) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "the cooperative launch of %s has %zu groups, and %s runs %u of that size "
                    "together",
                    name, groups, rules->device->name, resident);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t place_buffers(ur_queue_handle_t queue, const struct order *order,
                                 const char *name, struct bound_arguments *bound) {
    for (uint32_t i = 0; i < bound->buffer_count; i++) {
        const struct bound_buffer *use = &bound->buffers[i];
        if (!object_is_live(use->buffer, HANDLE_MEM)) {
            return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                        "argument %u of %s is a buffer that has been released", use->index, name);
        }
        if (use->buffer->image) {
            TRY(image_bind(use->buffer, queue, order, use->is_written,
                           &bound->arguments[use->index], bound->values[use->index]));
            continue;
        }
        struct operand place;
        TRY(buffer_resolve(use->buffer, queue, order,
                           (struct buffer_access){.writes = use->is_written}, &place));
        *(void **)bound->values[use->index] = place.pointer;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t submit_launch(ur_queue_handle_t queue, const struct order *order,
                                 ur_kernel_handle_t kernel, const struct grid_rules *rules,
                                 struct command *command, struct bound_arguments *bound) {
    struct launch *launch = &command->launch;
    launch->local_bytes = bound->local_bytes;
    if (!local_memory_fits(rules, launch->local_bytes)) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "%s needs %zu bytes of dynamic local memory and %zu of fixed, and %s has %zu",
                    kernel->name, launch->local_bytes, rules->function->facts.fixed_local_bytes,
                    rules->device->name, rules->device->local_memory_size);
    }
    if (launch->cooperative || kernel->style == KERNEL_GRID) {
        launch->group_size_is_free = false;
        TRY(check_residency(rules, kernel->name, launch));
    }
    TRY(place_buffers(queue, order, kernel->name, bound));

    if (launch->frame) {
        bound->arguments[bound->count] = (struct argument){ARGUMENT_VALUE, sizeof *launch->frame};
        bound->values[bound->count++] = launch->frame;
    }
    launch->argument_count = bound->count;
    launch->arguments = bound->arguments;
    launch->values = bound->values;
    return queue_submit(queue, order, command, 1);
}

ur_result_t core_enqueue_kernel_launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                       uint32_t dimensions, const size_t *offset,
                                       const size_t *global_size, const size_t *group_size,
                                       uint32_t property_count,
                                       const ur_kernel_launch_property_t *properties,
                                       uint32_t wait_count, const ur_event_handle_t *waits,
                                       ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_KERNEL_LAUNCH);
    struct grid_rules rules;
    TRY(find_rules(kernel, queue, &rules));

    // Member by member: clearing all of it first is a string instruction, and slow to start.
    struct command command;
    struct launch *launch = &command.launch;
    command.kind = COMMAND_LAUNCH;
    launch->cooperative = false;
    launch->local_bytes = 0;
    launch->frame = NULL;
    memset(launch->cluster_size, 0, sizeof launch->cluster_size);
    launch->function = rules.function->backend;
    launch->dimensions = dimensions;
    launch->group_size_is_free = !group_size;
    grid_pad(launch->offset, offset, dimensions, 0);
    grid_pad(launch->global_size, global_size, dimensions, 1);
    grid_pad(launch->group_size, group_size, dimensions, 1);
    for (uint32_t i = 0; i < property_count; i++) {
        TRY(apply_property(rules.device, &properties[i], launch));
    }
    if (launch->global_size[0] == 0 || launch->global_size[1] == 0 || launch->global_size[2] == 0) {
        return queue_submit(queue, &order, NULL, 0);
    }
    TRY(grid_count_groups(&rules, launch));

    struct yoke_frame frame;
    if (kernel->style != KERNEL_NATIVE) {
        frame =
            (struct yoke_frame){.offset = {launch->offset[0], launch->offset[1], launch->offset[2]},
                                .width = launch->global_size[0]};
        memset(launch->offset, 0, sizeof launch->offset);
        launch->frame = &frame;
    }
    struct bound_arguments bound;
    struct arguments *arguments =
        queue->recording ? queue->recording->arguments : &kernel->arguments;
    ur_result_t result = arguments_bind(arguments, launch->local_bytes, &bound);
    if (result == UR_RESULT_SUCCESS) {
        result = submit_launch(queue, &order, kernel, &rules, &command, &bound);
    }
    for (uint32_t i = 0; i < bound.buffer_count; i++) {
        buffer_drop(bound.buffers[i].buffer);
    }
    return result;
}

// The answer divides the global size, so that the client can launch with it.
ur_result_t core_kernel_get_suggested_local_work_size(ur_kernel_handle_t kernel,
                                                      ur_queue_handle_t queue, uint32_t dimensions,
                                                      const size_t *offset,
                                                      const size_t *global_size,
                                                      size_t *suggestion) {
    (void)offset;
    struct grid_rules rules;
    TRY(find_rules(kernel, queue, &rules));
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
    TRY(require(rules.device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE, "cooperative launch"));
    TRY(kernel_function_on_device(kernel, device, &rules.function));
    size_t group_size[3];
    grid_pad(group_size, local_size, dimensions, 1);
    if (volume(group_size) == 0) {
        return fail(UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, "the group size has a 0 in it");
    }
    // libsycl gives the dimensions slowest first here, unlike in a launch.
    if (grid_check_group_size(&rules, group_size) != UR_RESULT_SUCCESS) {
        size_t last = group_size[dimensions - 1];
        group_size[dimensions - 1] = group_size[0];
        group_size[0] = last;
    }
    *count = 0;
    if (grid_check_group_size(&rules, group_size) != UR_RESULT_SUCCESS ||
        !local_memory_fits(&rules, dynamic_bytes)) {
        return UR_RESULT_SUCCESS;
    }
    return backend_function_resident_groups(rules.function->backend, group_size, dynamic_bytes,
                                            count);
}
