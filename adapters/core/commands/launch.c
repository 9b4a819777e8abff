#include "adapters/core/commands/launch.h"

#include "adapters/core/code/sycl_constants.h"
#include "adapters/core/commands/occupancy.h"
#include "adapters/core/storage/image.h"
#include "util/untimed_launch.h"

#include <string.h>

enum {
    LOCAL_ALIGNMENT_LIMIT = 128
};

static ur_result_t set_cluster(const struct device_facts *device, const uint32_t sizes[3],
                               struct launch *launch) {
    // Alone among a launch's sizes, these come slowest dimension first.
    for (uint32_t i = 0; i < 3; i++) {
        launch->cluster_size[i] = i < launch->dimensions ? sizes[launch->dimensions - 1 - i] : 1;
        if (launch->cluster_size[i] == 0) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE, "a cluster dimension is 0");
        }
    }
    return grid_require(device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION, "clusters");
}

// Scratch memory starts the launch's local bytes.
static ur_result_t set_scratch(const struct device_facts *device, size_t size,
                               struct launch *launch) {
    launch->local_bytes = size_min(size, PTRDIFF_MAX);
    return size > 0 ? grid_require(device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
                                   "scratch memory for groups")
                    : UR_RESULT_SUCCESS;
}

// OPPORTUNISTIC_QUEUE_SERIALIZE permits an overlap that no backend makes.
static ur_result_t set_flags(const struct device_facts *device, ur_kernel_launch_flags_t flags,
                             struct launch *launch) {
    if (flags & UR_KERNEL_LAUNCH_FLAGS_MASK) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "%#x are not a launch's flags", flags);
    }
    launch->cooperative |= (flags & UR_KERNEL_LAUNCH_FLAG_COOPERATIVE) != 0;
    return launch->cooperative ? grid_require(device, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
                                              "cooperative launch")
                               : UR_RESULT_SUCCESS;
}

__attribute__((noinline)) static ur_result_t
apply_properties(const struct device_facts *device, const ur_kernel_launch_ext_properties_t *first,
                 struct launch *launch, struct order *order) {
    TRY(set_flags(device, first->flags, launch));
    for (const void *next = first->pNext; next;
         next = ((const ur_base_properties_t *)next)->pNext) {
        ur_structure_type_t type = ((const ur_base_properties_t *)next)->stype;
        if (type == UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY) {
            const ur_kernel_launch_cluster_property_t *cluster = next;
            TRY(set_cluster(device, cluster->clusterDim, launch));
        } else if (type == UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY) {
            const ur_kernel_launch_workgroup_property_t *scratch = next;
            TRY(set_scratch(device, scratch->workgroup_mem_size, launch));
        } else if (type == UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES) {
            const ur_kernel_launch_ext_properties_t *more = next;
            TRY(set_flags(device, more->flags, launch));
        } else if (type == STRUCTURE_TYPE_UNTIMED_LAUNCH) {
            order->untimed = true;
        } else {
            return fail(UR_RESULT_ERROR_INVALID_ENUMERATION,
                        "a structure of type %d is not a launch property", type);
        }
    }
    return UR_RESULT_SUCCESS;
}

// An element's alignment divides the array's size. Odd sizes still get that of any scalar in them.
static size_t local_alignment(size_t size) {
    size_t alignment = size & -size;
    while (alignment < ARGUMENT_ALIGNMENT && alignment < size) {
        alignment *= 2;
    }
    return size_min(size_max(alignment, 1), LOCAL_ALIGNMENT_LIMIT);
}

// Lays the local arguments out behind the launch's scratch memory.
__attribute__((noinline)) static ur_result_t
place_local_arguments(const char *name, struct launch_arguments *arguments, struct launch *launch) {
    for (uint32_t i = 0; i < arguments->count; i++) {
        struct argument argument = arguments->kinds[i];
        if (argument.kind == ARGUMENT_UNSET) {
            return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS, "argument %u of %s has not been set",
                        i, name);
        }
        if (argument.kind == ARGUMENT_LOCAL) {
            size_t offset = align_up(launch->local_bytes, local_alignment(argument.size));
            memcpy(arguments->values[i], &(uint32_t){(uint32_t)offset}, sizeof(uint32_t));
            launch->local_bytes = offset + argument.size;
        }
    }
    return UR_RESULT_SUCCESS;
}

// Gives each buffer's address on the target's device, and each image's value there.
__attribute__((noinline)) static ur_result_t
place_memory_arguments(struct target *target, const char *name,
                       const struct backend_function *function,
                       struct launch_arguments *arguments) {
    for (uint32_t i = 0; i < arguments->memory_count; i++) {
        const struct memory_argument *given = &arguments->memories[i];
        ur_mem_handle_t memory = given->memory;
        if (!object_is_live(memory, HANDLE_MEM)) {
            return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                        "argument %u of %s is a buffer that has been released", given->index, name);
        }
        if (memory->image) {
            struct backend_image *image;
            TRY(target_use_image(target, memory, given->is_written, &image));
            arguments->kinds[given->index].kind = ARGUMENT_OBJECT;
            TRY(backend_image_argument(image, function, arguments->values[given->index]));
        } else {
            struct operand place;
            struct buffer_access all = {0, memory->size, given->is_written};
            TRY(target_use_buffer(target, memory, all, &place));
            *(void **)arguments->values[given->index] = place.pointer;
        }
    }
    return UR_RESULT_SUCCESS;
}

__attribute__((noinline)) static ur_result_t set_offset(const size_t *offset,
                                                        struct launch *launch) {
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        if (!range_fits(offset[i], launch->global_size[i], SIZE_MAX)) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE,
                        "in dimension %u, the offset %zu and the size %zu overflow", i, offset[i],
                        launch->global_size[i]);
        }
        launch->offset[i] = offset[i];
    }
    return UR_RESULT_SUCCESS;
}

static FOLDED ur_result_t read_request(const struct grid_rules *rules,
                                       const struct launch_request *request, struct launch *launch,
                                       struct order *order) {
    launch->function = rules->function->backend;
    launch->dimensions = request->dimensions;
    launch->cooperative = false;
    launch->local_bytes = 0;
    memset(launch->offset, 0, sizeof launch->offset);
    memset(launch->cluster_size, 0, sizeof launch->cluster_size);
    if (UNLIKELY(request->properties)) {
        TRY(apply_properties(rules->device, request->properties, launch, order));
    }
    return grid_shape(rules, request->global_size, request->group_size, launch);
}

// A portable kernel takes its offset and its true width in a frame, as its last argument.
static FOLDED void add_frame(struct launch *launch, struct launch_arguments *arguments,
                             struct yoke_frame *frame) {
    *frame = (struct yoke_frame){.width = launch->global_size[0]};
    memcpy(frame->offset, launch->offset, sizeof launch->offset);
    memset(launch->offset, 0, sizeof launch->offset);
    arguments->kinds[arguments->count] = (struct argument){ARGUMENT_VALUE, sizeof *frame};
    arguments->values[arguments->count++] = frame;
}

FOLDED ur_result_t launch_submit(struct target *target, const struct launch_request *request,
                                 struct launch_arguments *arguments) {
    ur_kernel_handle_t kernel = request->kernel;
    if (UNLIKELY(kernel->needs_constants_step)) {
        TRY(sycl_constants_apply(target->context, target->member, &kernel, arguments));
    }
    struct grid_rules rules;
    TRY(grid_find_rules(kernel, target->context, target->device, target->member, &rules));
    struct command command;
    command.kind = COMMAND_LAUNCH;
    struct launch *launch = &command.launch;
    TRY(read_request(&rules, request, launch, &target->order));
    if (UNLIKELY(launch->group_count[0] == 0)) {
        return target_submit(target, NULL, 0);
    }
    if (UNLIKELY(request->offset)) {
        TRY(set_offset(request->offset, launch));
    }

    launch->local_bytes = size_max(launch->local_bytes, arguments->scratch_bytes);
    if (!arguments->are_all_values) {
        TRY(place_local_arguments(kernel->name, arguments, launch));
    }
    if (!grid_local_memory_fits(&rules, launch->local_bytes)) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "%s needs %zu bytes of dynamic local memory and %zu of fixed, and %s has %zu",
                    kernel->name, launch->local_bytes, rules.function->facts.fixed_local_bytes,
                    rules.device->name, rules.device->local_memory_size);
    }
    if (UNLIKELY(launch->cooperative || rules.style == KERNEL_GRID)) {
        launch->group_size_is_free = false;
        TRY(occupancy_check(&rules, kernel->name, launch));
    }
    if (arguments->memory_count > 0) {
        TRY(place_memory_arguments(target, kernel->name, launch->function, arguments));
    }

    struct yoke_frame frame;
    launch->frame = rules.style == KERNEL_NATIVE ? NULL : &frame;
    if (launch->frame) {
        add_frame(launch, arguments, &frame);
    }
    launch->argument_count = arguments->count;
    launch->arguments = arguments->kinds;
    launch->values = arguments->values;
    if (UNLIKELY(target->recording)) {
        recording_hold_kernel(target->recording, request->kernel);
    }
    return target_submit_folded(target, &command, 1);
}

// Not inlined, for its large frame.
__attribute__((noinline)) ur_result_t launch_submit_stored(struct target *target,
                                                           const struct launch_request *request,
                                                           struct argument_store *store) {
    struct copied_arguments copy;
    argument_store_read(store, &copy);
    // The launch may leave one out, whose hold has to be dropped all the same.
    struct launch_arguments arguments = copy.arguments;
    ur_result_t result = launch_submit(target, request, &arguments);
    copied_arguments_deinit(&copy);
    return result;
}
