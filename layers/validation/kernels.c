#include "layers/validation/kernels.h"

#include "layers/validation/handles.h"
#include "layers/validation/report.h"
#include "layers/validation/usm.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdio.h>

// Far above any driver's limit. Some adapters take any index.
#define MAX_ARGUMENTS 65536

static struct object *find_kernel(ur_kernel_handle_t kernel) {
    struct object *object = object_find(kernel);
    return object && object->type == HANDLE_KERNEL ? object : NULL;
}

static ur_result_t set(const struct call *call, ur_kernel_handle_t handle, uint32_t index,
                       struct argument argument) {
    struct object *kernel = find_kernel(handle);
    if (!kernel) {
        return UR_RESULT_SUCCESS;
    }
    argument.is_set = true;
    bool lacks_memory = false;
    mutex_lock(&kernel->lock);
    if (index >= MAX_ARGUMENTS) {
        kernel->kernel.is_unknown = true;
    } else {
        while (kernel->arguments.count <= index && !lacks_memory) {
            lacks_memory = !ARRAY_PUSH(&kernel->arguments, (struct argument){0});
        }
        if (!lacks_memory) {
            kernel->arguments.items[index] = argument;
        }
    }
    mutex_unlock(&kernel->lock);
    return lacks_memory ? refuse_unrecorded(call, "an argument") : UR_RESULT_SUCCESS;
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
                                   size_t *local_bytes) {
    size_t set_count;
    struct kernel_state state = state_of(kernel, &set_count);
    if (state.is_unknown) {
        return UR_RESULT_SUCCESS;
    }
    for (uint32_t i = 0; i < size_max(state.count, set_count); i++) {
        struct argument argument = argument_at(kernel, i);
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

ur_result_t kernel_check_launch(const struct call *call, const struct launch *launch) {
    struct object *kernel = find_kernel(launch->kernel);
    if (!kernel) {
        return UR_RESULT_SUCCESS;
    }
    size_t local_bytes = 0;
    TRY(check_arguments(call, kernel, &local_bytes));
    bool is_cooperative = false;
    for (uint32_t i = 0; i < launch->property_count; i++) {
        const ur_kernel_launch_property_t *property = &launch->properties[i];
        if (property->id == UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE) {
            is_cooperative = property->value.cooperative != 0;
        } else if (property->id == UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY) {
            local_bytes =
                saturating_multiply_add(1, local_bytes, property->value.workgroup_mem_size);
        }
    }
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
