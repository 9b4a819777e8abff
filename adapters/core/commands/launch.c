// Launching kernels, and the queries that size a launch.
#include "adapters/core/code/grid.h"
#include "adapters/core/commands/recording.h"
#include "adapters/core/storage/buffer.h"
#include "adapters/core/storage/image.h"
#include "util/folding.h"
#include "util/log.h"
#include "util/numbers.h"

#include <string.h>

static size_t volume(const size_t sizes[3]) {
    return saturating_multiply_add(saturating_multiply_add(sizes[0], sizes[1], 0), sizes[2], 0);
}

static inline ur_result_t find_rules(ur_kernel_handle_t kernel, ur_queue_handle_t queue,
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

static ur_result_t claim_and_launch(struct claim *claim, const char *name,
                                    const struct command *command, struct bound_arguments *bound) {
    for (uint32_t i = 0; i < bound->buffer_count; i++) {
        const struct bound_buffer *use = &bound->buffers[i];
        if (!object_is_live(use->buffer, HANDLE_MEM)) {
            return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                        "argument %u of %s is a buffer that has been released", use->index, name);
        }
        if (use->buffer->image) {
            TRY(image_bind(use->buffer, claim, use->is_written, &bound->arguments[use->index],
                           bound->values[use->index]));
            continue;
        }
        struct operand place;
        TRY(buffer_resolve(use->buffer, claim,
                           (struct buffer_access){0, use->buffer->size, use->is_written}, &place));
        *(void **)bound->values[use->index] = place.pointer;
    }
    TRY(claim_acquire(claim));
    return queue_submit(claim->queue, &claim->order, command, 1);
}

__attribute__((noinline)) static ur_result_t
launch_with_buffers(ur_queue_handle_t queue, const struct order *order, const char *name,
                    const struct command *command, struct bound_arguments *bound) {
    struct claim claim = claim_start(queue, order);
    return claim_finish(&claim, claim_and_launch(&claim, name, command, bound));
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
    if (launch->frame) {
        bound->arguments[bound->count] = (struct argument){ARGUMENT_VALUE, sizeof *launch->frame};
        bound->values[bound->count++] = launch->frame;
    }
    launch->argument_count = bound->count;
    launch->arguments = bound->arguments;
    launch->values = bound->values;
    return bound->buffer_count > 0 ? launch_with_buffers(queue, order, kernel->name, command, bound)
                                   : queue_submit(queue, order, command, 1);
}

// The client's side of a launch's shape.
struct request {
    uint32_t dimensions;
    const size_t *offset;
    const size_t *global_size;
    const size_t *group_size;
    uint32_t property_count;
    const ur_kernel_launch_property_t *properties;
};

static ur_result_t make_plan(const struct grid_rules *rules, const struct request *request,
                             struct launch_plan *plan) {
    uint32_t dimensions = request->dimensions;
    plan->chooses_groups = !request->group_size;
    plan->command.kind = COMMAND_LAUNCH;
    struct launch *launch = &plan->command.launch;
    *launch = (struct launch){.function = rules->function->backend,
                              .dimensions = dimensions,
                              .group_size_is_free = plan->chooses_groups};
    grid_pad(launch->offset, request->offset, dimensions, 0);
    grid_pad(launch->global_size, request->global_size, dimensions, 1);
    grid_pad(launch->group_size, request->group_size, dimensions, 1);
    for (uint32_t i = 0; i < request->property_count; i++) {
        TRY(apply_property(rules->device, &request->properties[i], launch));
    }
    plan->scratch_bytes = launch->local_bytes;
    plan->is_empty = volume(launch->global_size) == 0;
    if (plan->is_empty) {
        return UR_RESULT_SUCCESS;
    }
    TRY(grid_count_groups(rules, launch));
    if (rules->style != KERNEL_NATIVE) {
        plan->frame = (struct yoke_frame){.width = launch->global_size[0]};
        memcpy(plan->frame.offset, launch->offset, sizeof launch->offset);
        memset(launch->offset, 0, sizeof launch->offset);
        launch->frame = &plan->frame;
    }
    return UR_RESULT_SUCCESS;
}

// For a request with no offset and no properties.
static inline bool plan_serves(const struct launch_plan *plan, const struct request *request) {
    const struct launch *launch = &plan->command.launch;
    if (launch->dimensions != request->dimensions || plan->chooses_groups != !request->group_size) {
        return false;
    }
    for (uint32_t i = 0; i < request->dimensions; i++) {
        if (launch->global_size[i] != request->global_size[i] ||
            (request->group_size && launch->group_size[i] != request->group_size[i])) {
            return false;
        }
    }
    return true;
}

// After a launch from the kept plan, while its arguments are still bound. Local memory, buffers and
// large values need work at each launch, so a plan with any of them stays incomplete.
static void complete_plan(struct kept_plan *kept) {
    struct launch *launch = &kept->plan.command.launch;
    uint32_t count = launch->argument_count - (launch->frame != NULL);
    if (count > KEPT_ARGUMENT_LIMIT || launch->local_bytes > 0) {
        return;
    }
    struct kept_arguments *arguments = &kept->arguments;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        bool is_frame = i == count;
        if (launch->arguments[i].kind == ARGUMENT_LOCAL ||
            (!is_frame && launch->arguments[i].size > sizeof *arguments->words)) {
            return;
        }
        arguments->arguments[i] = launch->arguments[i];
        arguments->values[i] = is_frame ? (void *)launch->frame : &arguments->words[i];
    }
    arguments->count = count;
    launch->arguments = arguments->arguments;
    launch->values = arguments->values;
    kept->is_complete = true;
}

// `kept` is null unless the plan is that one.
static ur_result_t carry_out(ur_queue_handle_t queue, const struct order *order,
                             ur_kernel_handle_t kernel, const struct grid_rules *rules,
                             struct launch_plan *plan, struct kept_plan *kept) {
    if (plan->is_empty) {
        return queue_submit(queue, order, NULL, 0);
    }
    struct bound_arguments bound;
    struct arguments *arguments =
        queue->recording ? queue->recording->arguments : &kernel->arguments;
    ur_result_t result = arguments_bind(arguments, plan->scratch_bytes, &bound);
    if (result == UR_RESULT_SUCCESS) {
        result = submit_launch(queue, order, kernel, rules, &plan->command, &bound);
    }
    if (result == UR_RESULT_SUCCESS && kept && bound.buffer_count == 0) {
        complete_plan(kept);
    }
    if (plan->command.launch.values == bound.values) {
        plan->command.launch.arguments = NULL;
        plan->command.launch.values = NULL;
    }
    for (uint32_t i = 0; i < bound.buffer_count; i++) {
        buffer_drop(bound.buffers[i].buffer);
    }
    return result;
}

// `kept` is the kernel's, locked, or null.
__attribute__((noinline)) static ur_result_t
plan_and_launch(ur_queue_handle_t queue, const struct order *order, ur_kernel_handle_t kernel,
                const struct request *request, struct kept_plan *kept) {
    struct grid_rules rules;
    TRY(find_rules(kernel, queue, &rules));
    struct launch_plan own;
    struct launch_plan *plan = kept ? &kept->plan : &own;
    if (kept) {
        kept->is_complete = false;
    }
    ur_result_t result =
        kept && plan_serves(plan, request) ? UR_RESULT_SUCCESS : make_plan(&rules, request, plan);
    if (result != UR_RESULT_SUCCESS) {
        plan->command.launch.dimensions = 0;
        return result;
    }
    return carry_out(queue, order, kernel, &rules, plan, kept);
}

// A thread that finds the plan in use gets null and makes its own, so it never waits.
static struct kept_plan *lock_kept_plan(ur_queue_handle_t queue, ur_kernel_handle_t kernel) {
    if (kernel->context != queue->context || queue->recording) {
        return NULL;
    }
    const struct function *function =
        atomic_load_explicit(&kernel->functions[queue->member], memory_order_acquire);
    return function && mutex_try_lock(&function->kept_plan->lock) ? function->kept_plan : NULL;
}

FOLDED ur_result_t core_enqueue_kernel_launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                              uint32_t dimensions, const size_t *offset,
                                              const size_t *global_size, const size_t *group_size,
                                              uint32_t property_count,
                                              const ur_kernel_launch_property_t *properties,
                                              uint32_t wait_count, const ur_event_handle_t *waits,
                                              ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_KERNEL_LAUNCH);
    struct request request = {dimensions, offset,         global_size,
                              group_size, property_count, properties};
    struct kept_plan *kept = !offset && property_count == 0 ? lock_kept_plan(queue, kernel) : NULL;
    bool is_repeat = kept && kept->is_complete && plan_serves(&kept->plan, &request) &&
                     arguments_refresh(&kernel->arguments, &kept->arguments);
    ur_result_t result = is_repeat ? queue_submit_folded(queue, &order, &kept->plan.command, 1)
                                   : plan_and_launch(queue, &order, kernel, &request, kept);
    if (kept) {
        mutex_unlock(&kept->lock);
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
    return count_resident_groups(&rules, group_size, dynamic_bytes, count);
}
