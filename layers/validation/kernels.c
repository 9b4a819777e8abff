#include "layers/validation/kernels.h"

#include "layers/validation/handles.h"
#include "layers/validation/report.h"
#include "layers/validation/usm.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdio.h>

// Far above any driver's limit. Some adapters take any index.
#define MAX_ARGUMENTS 65536
// Ends a chain of properties that loops.
#define LONGEST_CHAIN 32

static struct object *find_kernel(ur_kernel_handle_t kernel) {
    struct object *object = object_find(kernel);
    return object && object->type == HANDLE_KERNEL ? object : NULL;
}

// False when memory ran out.
static bool store(struct object *kernel, uint32_t index, struct argument argument) {
    ASSERT_LOCKED(&kernel->lock);
    if (index >= MAX_ARGUMENTS) {
        kernel->kernel.is_unknown = true;
        return true;
    }
    while (kernel->arguments.count <= index) {
        if (!ARRAY_PUSH(&kernel->arguments, (struct argument){0})) {
            return false;
        }
    }
    argument.is_set = true;
    kernel->arguments.items[index] = argument;
    return true;
}

static ur_result_t set(const struct call *call, ur_kernel_handle_t handle, uint32_t index,
                       struct argument argument) {
    struct object *kernel = find_kernel(handle);
    if (!kernel) {
        return UR_RESULT_SUCCESS;
    }
    mutex_lock(&kernel->lock);
    bool is_stored = store(kernel, index, argument);
    mutex_unlock(&kernel->lock);
    return is_stored ? UR_RESULT_SUCCESS : refuse_unrecorded(call, "an argument");
}

ur_result_t kernel_set_value(const struct call *call, ur_kernel_handle_t kernel, uint32_t index) {
    return set(call, kernel, index, (struct argument){0});
}

ur_result_t kernel_set_local(const struct call *call, ur_kernel_handle_t kernel, uint32_t index,
                             size_t size) {
    return set(call, kernel, index, (struct argument){.local_size = size});
}

ur_result_t kernel_set_pointer(const struct call *call, ur_kernel_handle_t kernel, uint32_t index,
                               const void *pointer) {
    usm_check_argument(call, index, pointer);
    return set(call, kernel, index, (struct argument){.pointer = pointer});
}

ur_result_t kernel_set_object(const struct call *call, ur_kernel_handle_t kernel, uint32_t index,
                              const void *handle) {
    const struct object *object = object_find(handle);
    return set(call, kernel, index,
               (struct argument){.object = object, .generation = object ? object->generation : 0});
}

void kernel_shared(ur_kernel_handle_t handle) {
    struct object *kernel = find_kernel(handle);
    if (kernel) {
        mutex_lock(&kernel->lock);
        kernel->kernel.is_unknown = true;
        mutex_unlock(&kernel->lock);
    }
}

static ur_result_t check_carried(struct call *call, uint32_t place,
                                 const ur_exp_kernel_arg_properties_t *argument) {
    static const struct parameter memory = {"pArgs", HANDLE_MEM,
                                            UR_RESULT_ERROR_INVALID_MEM_OBJECT};
    static const struct parameter sampler = {"pArgs", HANDLE_SAMPLER,
                                             UR_RESULT_ERROR_INVALID_SAMPLER};
    const ur_exp_kernel_arg_value_t *value = &argument->value;
    switch (argument->type) {
    case UR_EXP_KERNEL_ARG_TYPE_VALUE:
        return value->value ? UR_RESULT_SUCCESS
                            : refuse(call, UR_RESULT_ERROR_INVALID_NULL_POINTER, NULL,
                                     "pArgs[%u].value.value is null", place);
    case UR_EXP_KERNEL_ARG_TYPE_POINTER:
        usm_check_argument(call, argument->index, value->pointer);
        return UR_RESULT_SUCCESS;
    case UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ:
        return handle_use_at(call, &memory, place, value->memObjTuple.hMem);
    case UR_EXP_KERNEL_ARG_TYPE_LOCAL:
        return UR_RESULT_SUCCESS;
    case UR_EXP_KERNEL_ARG_TYPE_SAMPLER:
        return value->sampler ? handle_use_at(call, &sampler, place, value->sampler)
                              : refuse(call, UR_RESULT_ERROR_INVALID_SAMPLER, NULL,
                                       "pArgs[%u].value.sampler is null", place);
    default:
        return refuse(call, UR_RESULT_ERROR_INVALID_ENUMERATION, NULL,
                      "pArgs[%u].type is %#x, which is no ur_exp_kernel_arg_type_t", place,
                      (unsigned)argument->type);
    }
}

ur_result_t kernel_check_carried(struct call *call, uint32_t count,
                                 const ur_exp_kernel_arg_properties_t *arguments) {
    for (uint32_t i = 0; i < count; i++) {
        TRY(check_carried(call, i, &arguments[i]));
    }
    return UR_RESULT_SUCCESS;
}

void kernel_note_carried(ur_kernel_handle_t handle, uint32_t count,
                         const ur_exp_kernel_arg_properties_t *arguments) {
    struct object *kernel = find_kernel(handle);
    if (kernel) {
        mutex_lock(&kernel->lock);
        for (uint32_t i = 0; i < count; i++) {
            // The launch has happened, so a lack of memory cannot fail it.
            if (!store(kernel, arguments[i].index, (struct argument){0})) {
                kernel->kernel.is_unknown = true;
            }
        }
        mutex_unlock(&kernel->lock);
    }
}

// Null when the launch does not carry that argument. A list is usually in order.
static const ur_exp_kernel_arg_properties_t *find_carried(const struct launch *launch,
                                                          uint32_t index) {
    for (size_t i = 0; i < launch->carried_count; i++) {
        size_t place = (index + i) % launch->carried_count;
        if (launch->carried[place].index == index) {
            return &launch->carried[place];
        }
    }
    return NULL;
}

static struct kernel_state state_of(struct object *kernel, size_t *set_count) {
    mutex_lock(&kernel->lock);
    struct kernel_state state = kernel->kernel;
    *set_count = kernel->arguments.count;
    mutex_unlock(&kernel->lock);
    if (!state.is_count_asked) {
        validation.next->Kernel.pfnGetInfo((ur_kernel_handle_t)kernel->entry.key,
                                           UR_KERNEL_INFO_NUM_ARGS, sizeof state.count,
                                           &state.count, NULL);
        mutex_lock(&kernel->lock);
        kernel->kernel.count = state.count;
        kernel->kernel.is_count_asked = true;
        mutex_unlock(&kernel->lock);
    }
    return state;
}

static struct argument argument_at(struct object *kernel, uint32_t index) {
    mutex_lock(&kernel->lock);
    struct argument argument =
        index < kernel->arguments.count ? kernel->arguments.items[index] : (struct argument){0};
    mutex_unlock(&kernel->lock);
    return argument;
}

struct kernel_name {
    char text[800];
};

// Intel's OpenCL adapter answers only when it is given the exact size.
static struct kernel_name name_of(const struct object *kernel) {
    ur_pfnKernelGetInfo_t query = validation.next->Kernel.pfnGetInfo;
    ur_kernel_handle_t handle = (ur_kernel_handle_t)kernel->entry.key;
    struct kernel_name name = {""};
    size_t size = 0;
    if (query(handle, UR_KERNEL_INFO_FUNCTION_NAME, 0, NULL, &size) != UR_RESULT_SUCCESS ||
        size >= sizeof name.text ||
        query(handle, UR_KERNEL_INFO_FUNCTION_NAME, size, name.text, NULL) != UR_RESULT_SUCCESS) {
        return (struct kernel_name){"hKernel"};
    }
    return name;
}

static ur_result_t check_object(const struct call *call, const struct object *kernel,
                                uint32_t index, const struct argument *argument) {
    const struct object *object = argument->object;
    bool is_replaced = object->generation != argument->generation;
    if (!validation.checks_lifetimes || (!is_replaced && object_is_usable(object))) {
        return UR_RESULT_SUCCESS;
    }
    char name[32];
    snprintf(name, sizeof name, "argument %u", index);
    struct history history = object_history(object, name);
    bool is_sampler = !is_replaced && object->type == HANDLE_SAMPLER;
    return refuse(call,
                  is_sampler ? UR_RESULT_ERROR_INVALID_SAMPLER : UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                  is_replaced ? NULL : &history, "%s of %s has been released since it was set",
                  name, name_of(kernel).text);
}

static ur_result_t check_arguments(const struct call *call, struct object *kernel,
                                   const struct launch *launch, size_t *local_bytes) {
    size_t set_count;
    struct kernel_state state = state_of(kernel, &set_count);
    if (state.is_unknown) {
        return UR_RESULT_SUCCESS;
    }
    for (uint32_t i = 0; i < size_max(state.count, set_count); i++) {
        const ur_exp_kernel_arg_properties_t *carried = find_carried(launch, i);
        bool is_local = carried && carried->type == UR_EXP_KERNEL_ARG_TYPE_LOCAL;
        struct argument argument =
            carried ? (struct argument){.is_set = true, .local_size = is_local ? carried->size : 0}
                    : argument_at(kernel, i);
        bool is_sanitizers = validation.has_device_sanitizer && i + 1 == state.count;
        if (!argument.is_set && !is_sanitizers && validation.checks_parameters) {
            struct history history = object_history(kernel, "hKernel");
            return refuse(call, UR_RESULT_ERROR_INVALID_KERNEL_ARGS, &history,
                          "argument %u of %s has not been set", i, name_of(kernel).text);
        }
        if (argument.object) {
            TRY(check_object(call, kernel, i, &argument));
        }
        usm_check_argument(call, i, argument.pointer);
        *local_bytes = saturating_multiply_add(1, *local_bytes, argument.local_size);
    }
    return UR_RESULT_SUCCESS;
}

// Groups that wait for one another hang unless all of them run at once.
static ur_result_t check_residency(const struct call *call, const struct object *kernel,
                                   const struct launch *launch, size_t local_bytes) {
    size_t groups = 1;
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        if (launch->local_size[i] == 0) {
            return UR_RESULT_SUCCESS;
        }
        groups = saturating_multiply_add(
            groups, divide_up(launch->global_size[i], launch->local_size[i]), 0);
    }
    ur_device_handle_t device = NULL;
    uint32_t allowed = 0;
    // An adapter that cannot answer, or has no room for one group, has its own reason to give.
    if (validation.next->Queue.pfnGetInfo(launch->queue, UR_QUEUE_INFO_DEVICE, sizeof device,
                                          &device, NULL) != UR_RESULT_SUCCESS ||
        validation.next->Kernel.pfnSuggestMaxCooperativeGroupCount(
            launch->kernel, device, launch->dimensions, launch->local_size, local_bytes,
            &allowed) != UR_RESULT_SUCCESS ||
        allowed == 0 || groups <= allowed) {
        return UR_RESULT_SUCCESS;
    }
    struct history history = object_history(kernel, "hKernel");
    return refuse(call, UR_RESULT_ERROR_OUT_OF_RESOURCES, &history,
                  "pGlobalWorkSize gives the cooperative launch of %s %zu groups, and "
                  "urKernelSuggestMaxCooperativeGroupCount allows %u",
                  name_of(kernel).text, groups, allowed);
}

// Adds the local memory that the properties ask for, and tells whether they say "cooperative".
static bool read_properties(const struct launch *launch, size_t *local_bytes) {
    bool is_cooperative = false;
    size_t asked = 0;
    for (uint32_t i = 0; i < launch->property_count; i++) {
        const ur_kernel_launch_property_t *property = &launch->properties[i];
        if (property->id == UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE) {
            is_cooperative = property->value.cooperative != 0;
        } else if (property->id == UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY) {
            asked = saturating_multiply_add(1, asked, property->value.workgroup_mem_size);
        }
    }
    if (launch->chain) {
        is_cooperative = launch->chain->flags & UR_KERNEL_LAUNCH_FLAG_COOPERATIVE;
        const ur_base_properties_t *link = launch->chain->pNext;
        for (int i = 0; link && i < LONGEST_CHAIN; i++, link = link->pNext) {
            if (link->stype == UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY) {
                asked = ((const ur_kernel_launch_workgroup_property_t *)link)->workgroup_mem_size;
            }
        }
    }
    *local_bytes = saturating_multiply_add(1, *local_bytes, asked);
    return is_cooperative;
}

ur_result_t kernel_check_launch(struct call *call, const struct launch *launch) {
    TRY(kernel_check_carried(call, launch->carried_count, launch->carried));
    struct object *kernel = find_kernel(launch->kernel);
    if (!kernel) {
        return UR_RESULT_SUCCESS;
    }
    size_t local_bytes = 0;
    TRY(check_arguments(call, kernel, launch, &local_bytes));
    bool is_cooperative = read_properties(launch, &local_bytes);
    // With no local size the adapter chooses the groups.
    return is_cooperative && launch->local_size && validation.checks_parameters
               ? check_residency(call, kernel, launch, local_bytes)
               : UR_RESULT_SUCCESS;
}

ur_result_t kernel_check_updates(struct call *call, uint32_t count,
                                 const ur_exp_command_buffer_update_kernel_launch_desc_t *updates) {
    static const struct parameter command = {
        "hCommand", HANDLE_EXP_COMMAND_BUFFER_COMMAND,
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP};
    static const struct parameter kernel = {"hNewKernel", HANDLE_KERNEL,
                                            UR_RESULT_ERROR_INVALID_KERNEL};
    static const struct parameter memory = {"hNewMemObjArg", HANDLE_MEM,
                                            UR_RESULT_ERROR_INVALID_MEM_OBJECT};
    for (uint32_t i = 0; i < count; i++) {
        const ur_exp_command_buffer_update_kernel_launch_desc_t *update = &updates[i];
        TRY(handle_use(call, &command, update->hCommand));
        TRY(handle_use(call, &kernel, update->hNewKernel));
        for (uint32_t j = 0; update->pNewMemObjArgList && j < update->numNewMemObjArgs; j++) {
            TRY(handle_use(call, &memory, update->pNewMemObjArgList[j].hNewMemObjArg));
        }
    }
    return UR_RESULT_SUCCESS;
}
