// Kernels, their state, and the cooperative limit.
#include "test/drivers/level_zero/driver.h"

#include <stdlib.h>
#include <string.h>

// From cl_intel_concurrent_dispatch, which Khronos's headers lack.
#define EXEC_INFO_DISPATCH_TYPE 0x4257
#define DISPATCH_TYPE_CONCURRENT 1

struct parameter {
    bool is_set;
    size_t local_bytes;
};

struct _ze_kernel_handle_t {
    ze_module_handle_t module;
    cl_kernel kernel;
    atomic_bool in_call;
    atomic_int launches;
    size_t group_size[3];
    size_t offset[3];
    const void *first_argument;
    cl_ulong fixed_local_bytes;
    cl_uint parameter_count;
    struct parameter parameters[];
};

#define ENTER(kernel)                                                                              \
    bool one_thread_in_the_kernel = !atomic_exchange(&(kernel)->in_call, true);                    \
    RULE(one_thread_in_the_kernel, HANDLE_OBJECT_IN_USE)

static ze_result_t leave(ze_kernel_handle_t kernel, ze_result_t result) {
    kernel->in_call = false;
    return result;
}

ze_result_t driver_KernelCreate(ze_module_handle_t module, const ze_kernel_desc_t *description,
                                ze_kernel_handle_t *made) {
    TYPED(description, KERNEL_DESC);
    cl_kernel native = clCreateKernel(module->program, description->pKernelName, NULL);
    if (native == NULL) {
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    }
    cl_uint count = 0;
    clGetKernelInfo(native, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    ze_kernel_handle_t kernel = allocate(sizeof *kernel + count * sizeof(struct parameter));
    kernel->module = module;
    kernel->kernel = native;
    kernel->parameter_count = count;
    clGetKernelWorkGroupInfo(native, driver.device, CL_KERNEL_LOCAL_MEM_SIZE,
                             sizeof kernel->fixed_local_bytes, &kernel->fixed_local_bytes, NULL);
    module->kernels++;
    *made = kernel;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_KernelDestroy(ze_kernel_handle_t kernel) {
    RULE(kernel->launches == 0, HANDLE_OBJECT_IN_USE);
    pthread_mutex_lock(&driver.lock);
    bool no_running_list_to_name_it = regular_lists_lose(kernel, 1);
    pthread_mutex_unlock(&driver.lock);
    RULE(no_running_list_to_name_it, HANDLE_OBJECT_IN_USE);
    clReleaseKernel(kernel->kernel);
    kernel->module->kernels--;
    free(kernel);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_KernelGetProperties(ze_kernel_handle_t kernel,
                                       ze_kernel_properties_t *properties) {
    TYPED(properties, KERNEL_PROPERTIES);
    size_t required[3] = {0};
    clGetKernelWorkGroupInfo(kernel->kernel, driver.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof required, required, NULL);
    size_t required_sub_group = 0;
    clGetKernelSubGroupInfo(kernel->kernel, driver.device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
                            0, NULL, sizeof required_sub_group, &required_sub_group, NULL);
    uint32_t sub_group = required_sub_group != 0 ? (uint32_t)required_sub_group : SUB_GROUP_SIZE;
    *properties = (ze_kernel_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .numKernelArgs = kernel->parameter_count,
        .requiredGroupSizeX = (uint32_t)required[0],
        .requiredGroupSizeY = (uint32_t)required[1],
        .requiredGroupSizeZ = (uint32_t)required[2],
        .requiredSubgroupSize = (uint32_t)required_sub_group,
        .maxSubgroupSize = sub_group,
        .maxNumSubgroups = LARGEST_GROUP / sub_group,
        .localMemSize = (uint32_t)kernel->fixed_local_bytes,
    };
    // Like Intel's driver, this passes over the extensions that it does not know.
    for (ze_kernel_max_group_size_properties_ext_t *limit = properties->pNext; limit != NULL;
         limit = limit->pNext) {
        RULE(!driver.is_old, UNSUPPORTED_FEATURE);
        if (limit->stype == ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES) {
            limit->maxGroupSize = LARGEST_GROUP;
        }
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_KernelGetName(ze_kernel_handle_t kernel, size_t *size, char *name) {
    RULE(clGetKernelInfo(kernel->kernel, CL_KERNEL_FUNCTION_NAME, name != NULL ? *size : 0, name,
                         size) == CL_SUCCESS,
         INVALID_SIZE);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_KernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y,
                                      uint32_t z) {
    RULE(x > 0 && y > 0 && z > 0 && (uint64_t)x * y * z <= LARGEST_GROUP,
         INVALID_GROUP_SIZE_DIMENSION);
    ENTER(kernel);
    level_zero_counters.kernel_settings++;
    memcpy(kernel->group_size, (size_t[]){x, y, z}, sizeof kernel->group_size);
    return leave(kernel, ZE_RESULT_SUCCESS);
}

ze_result_t driver_KernelSetGlobalOffsetExp(ze_kernel_handle_t kernel, uint32_t x, uint32_t y,
                                            uint32_t z) {
    ENTER(kernel);
    level_zero_counters.kernel_settings++;
    memcpy(kernel->offset, (size_t[]){x, y, z}, sizeof kernel->offset);
    return leave(kernel, ZE_RESULT_SUCCESS);
}

// On a CPU a kernel reaches all memory anyway.
ze_result_t driver_KernelSetIndirectAccess(ze_kernel_handle_t kernel, uint32_t flags) {
    (void)flags;
    ENTER(kernel);
    return leave(kernel, ZE_RESULT_SUCCESS);
}

// A structure may hold pointers too. Returns a copy of the value, for the caller to free.
static void *with_host_addresses(const void *value, size_t size) {
    void **words = memcpy(allocate(size + sizeof(void *)), value, size);
    pthread_mutex_lock(&driver.lock);
    for (size_t i = 0; i < size / sizeof *words; i++) {
        if (memory_is_allocated(words[i]) || memory_is_mapped(words[i])) {
            words[i] = host_address(words[i]);
        }
    }
    pthread_mutex_unlock(&driver.lock);
    return words;
}

// OpenCL does not tell the kinds of a SPIR-V kernel's parameters, but refuses the wrong call.
static bool set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                         const void *value) {
    if (value == NULL) {
        kernel->parameters[index].local_bytes = size;
        return clSetKernelArg(kernel->kernel, index, size_max(1, size), NULL) == CL_SUCCESS;
    }
    if (index == 0 && size == sizeof kernel->first_argument) {
        memcpy(&kernel->first_argument, value, size);
    }
    void *image_or_sampler = size == sizeof(void *) ? opencl_object_at(value) : NULL;
    if (image_or_sampler != NULL) {
        return clSetKernelArg(kernel->kernel, index, size, &image_or_sampler) == CL_SUCCESS;
    }
    void **words = with_host_addresses(value, size);
    bool is_set = (size == sizeof *words && OPENCL_EXTENSION(clSetKernelArgMemPointerINTEL)(
                                                kernel->kernel, index, *words) == CL_SUCCESS) ||
                  clSetKernelArg(kernel->kernel, index, size, words) == CL_SUCCESS;
    // Intel's driver takes a scalar of any size, and copies what fits.
    for (size_t width = 1; !is_set && width <= sizeof *words; width *= 2) {
        is_set = clSetKernelArg(kernel->kernel, index, width, words) == CL_SUCCESS;
    }
    free(words);
    return is_set;
}

// Only the driver knows a structure's size, so a wrong one is an error but no violation.
ze_result_t driver_KernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                          const void *value) {
    RULE(index < kernel->parameter_count, INVALID_KERNEL_ARGUMENT_INDEX);
    ENTER(kernel);
    level_zero_counters.kernel_settings++;
    kernel->parameters[index].is_set = set_argument(kernel, index, size, value);
    return leave(kernel, kernel->parameters[index].is_set
                             ? ZE_RESULT_SUCCESS
                             : ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
}

static size_t local_bytes(ze_kernel_handle_t kernel) {
    size_t bytes = kernel->fixed_local_bytes;
    for (cl_uint i = 0; i < kernel->parameter_count; i++) {
        bytes += kernel->parameters[i].local_bytes;
    }
    return bytes;
}

// As in Intel's driver, this follows the group size and the local arguments that were set last.
static uint32_t resident_groups(ze_kernel_handle_t kernel) {
    size_t threads = divide_up(
        kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2], SUB_GROUP_SIZE);
    return (uint32_t)size_min(size_min(driver.cores, SUBSLICE_THREADS / threads),
                              LOCAL_MEMORY_BYTES / size_max(1, local_bytes(kernel)));
}

ze_result_t driver_KernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t kernel,
                                                         uint32_t *count) {
    RULE(kernel->group_size[0] != 0, INVALID_GROUP_SIZE_DIMENSION);
    *count = resident_groups(kernel);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t copy_state(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                              bool cooperative, struct dispatch *dispatch) {
    for (cl_uint i = 0; i < kernel->parameter_count; i++) {
        RULE(kernel->parameters[i].is_set, INVALID_ARGUMENT);
    }
    RULE(kernel->group_size[0] != 0, INVALID_GROUP_SIZE_DIMENSION);
    RULE(local_bytes(kernel) <= LOCAL_MEMORY_BYTES, OUT_OF_DEVICE_MEMORY);
    const size_t counts[3] = {groups->groupCountX, groups->groupCountY, groups->groupCountZ};
    size_t total = counts[0] * counts[1] * counts[2];
    RULE(total > 0, INVALID_GLOBAL_WIDTH_DIMENSION);
    RULE(!cooperative || total <= resident_groups(kernel), INVALID_ARGUMENT);

    *dispatch = (struct dispatch){.kernel = kernel,
                                  .first_argument = kernel->first_argument,
                                  .copy = clCloneKernel(kernel->kernel, NULL),
                                  .cooperative = cooperative};
    if (dispatch->copy == NULL) {
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }
    const cl_uint concurrent = DISPATCH_TYPE_CONCURRENT;
    if (cooperative) {
        clSetKernelExecInfo(dispatch->copy, EXEC_INFO_DISPATCH_TYPE, sizeof concurrent,
                            &concurrent);
    }
    for (size_t i = 0; i < 3; i++) {
        dispatch->offset[i] = kernel->offset[i];
        dispatch->group_size[i] = kernel->group_size[i];
        dispatch->global_size[i] = counts[i] * kernel->group_size[i];
    }
    kernel->launches++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t dispatch_prepare(ze_kernel_handle_t kernel, ze_device_handle_t device,
                             const ze_group_count_t *groups, bool cooperative,
                             struct dispatch *dispatch) {
    RULE(kernel->module->device == device || kernel->module->device == root_of(device),
         INVALID_ARGUMENT);
    ENTER(kernel);
    ze_result_t result = copy_state(kernel, groups, cooperative, dispatch);
    dispatch->device = device;
    return leave(kernel, result);
}

ze_result_t dispatch_run(const struct dispatch *dispatch, cl_command_queue queue) {
    // What a kernel reads is not known, so it is taken to follow what its first argument points to.
    pthread_mutex_lock(&driver.lock);
    bool the_memory_to_be_resident = memory_can_follow(dispatch->device, dispatch->first_argument);
    bool offsets_of_64_bits =
        dispatch->kernel->module->is_for_large_blocks || !memory_is_large(dispatch->first_argument);
    pthread_mutex_unlock(&driver.lock);
    RULE(the_memory_to_be_resident, DEVICE_LOST);
    RULE(offsets_of_64_bits, DEVICE_LOST);
    // All engines share the cores, and two cooperative launches with some of them each would hang.
    static pthread_mutex_t all_cores = PTHREAD_MUTEX_INITIALIZER;
    if (dispatch->cooperative) {
        pthread_mutex_lock(&all_cores);
    }
    cl_int error =
        clEnqueueNDRangeKernel(queue, dispatch->copy, 3, dispatch->offset, dispatch->global_size,
                               dispatch->group_size, 0, NULL, NULL);
    error = error != CL_SUCCESS ? error : clFinish(queue);
    if (dispatch->cooperative) {
        pthread_mutex_unlock(&all_cores);
    }
    RULE(error == CL_SUCCESS, DEVICE_LOST);
    return ZE_RESULT_SUCCESS;
}

void dispatch_detach(struct dispatch *dispatch) {
    if (!dispatch->is_detached) {
        dispatch->is_detached = true;
        dispatch->kernel->launches--;
    }
}

void dispatch_deinit(struct dispatch *dispatch) {
    clReleaseKernel(dispatch->copy);
    dispatch_detach(dispatch);
}
