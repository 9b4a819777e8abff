#include "adapters/opencl/function.h"

#include "util/numbers.h"

#include <stdlib.h>

static ur_result_t read_group_fact(const struct backend_function *function,
                                   cl_kernel_work_group_info query, void *value, size_t size) {
    return CL(clGetKernelWorkGroupInfo, function->kernel, function->member->device->id, query, size,
              value, NULL);
}

static void read_sub_group_facts(const struct backend_function *function,
                                 struct function_facts *facts) {
    const struct backend_device *device = function->member->device;
    if (device->version < 210 || !opencl_device_number(device, CL_DEVICE_MAX_NUM_SUB_GROUPS)) {
        return;
    }
    size_t largest[3] = {facts->max_group_size, 1, 1};
    const size_t *group = facts->required_group_size[0] ? facts->required_group_size : largest;
    size_t size = 0;
    if (clGetKernelSubGroupInfo(function->kernel, device->id,
                                CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof(largest), group,
                                sizeof(size), &size, NULL) == CL_SUCCESS) {
        facts->sub_group_size = (uint32_t)size;
    }
    if (opencl_device_has(device, "cl_intel_required_subgroup_size") &&
        clGetKernelSubGroupInfo(function->kernel, device->id,
                                CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, NULL, sizeof(size),
                                &size, NULL) == CL_SUCCESS) {
        facts->required_sub_group_size = (uint32_t)size;
    }
}

// Comes before any argument is set, because the driver adds local arguments to the local memory.
static ur_result_t read_facts(const struct backend_function *function,
                              struct function_facts *facts) {
    cl_ulong local_bytes = 0;
    cl_ulong private_bytes = 0;
    TRY(read_group_fact(function, CL_KERNEL_WORK_GROUP_SIZE, &facts->max_group_size,
                        sizeof(size_t)));
    TRY(read_group_fact(function, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, facts->required_group_size,
                        sizeof(facts->required_group_size)));
    TRY(read_group_fact(function, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                        &facts->group_size_multiple, sizeof(size_t)));
    TRY(read_group_fact(function, CL_KERNEL_LOCAL_MEM_SIZE, &local_bytes, sizeof(local_bytes)));
    TRY(read_group_fact(function, CL_KERNEL_PRIVATE_MEM_SIZE, &private_bytes,
                        sizeof(private_bytes)));
    facts->parameter_count = function->parameter_count;
    facts->fixed_local_bytes = local_bytes;
    facts->private_bytes = private_bytes;
    read_sub_group_facts(function, facts);
    return UR_RESULT_SUCCESS;
}

// A driver takes the bytes given for a pointer as a cl_mem, and follows it, so these parameters
// have to be known. clGetKernelArgInfo has no answer for a binary. But only a pointer and local
// memory accept a null value, and only local memory accepts it in any size. Intel's GPU driver
// follows a null value for an image, so a null object comes first, which images refuse. NVIDIA's
// takes a null value of any size for a pointer too, but no null object for local memory.
static void find_pointers(struct backend_function *function) {
    bool is_nvidia = function->member->device->is_nvidia;
    for (cl_uint i = 0; i < function->parameter_count; i++) {
        function->parameters[i].is_pointer =
            clSetKernelArg(function->kernel, i, sizeof(cl_mem), &(cl_mem){NULL}) == CL_SUCCESS &&
            clSetKernelArg(function->kernel, i, sizeof(cl_mem), NULL) == CL_SUCCESS &&
            (is_nvidia || clSetKernelArg(function->kernel, i, 1, NULL) != CL_SUCCESS);
    }
}

ur_result_t opencl_allow_indirect_access(const struct backend_function *function) {
    const struct device_facts *facts = &function->member->device->facts;
    const struct {
        cl_kernel_exec_info flag;
        bool is_offered;
    } kinds[] = {
        {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, facts->host_usm},
        {CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, facts->device_usm},
        {CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, facts->shared_usm},
    };
    const cl_bool allowed = CL_TRUE;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].is_offered) {
            TRY(CL(clSetKernelExecInfo, function->kernel, kinds[i].flag, sizeof(allowed),
                   &allowed));
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t prepare(struct backend_function *function, struct function_facts *facts) {
    TRY(read_facts(function, facts));
    find_pointers(function);
    return function->context->platform->uses_usm ? opencl_allow_indirect_access(function)
                                                 : UR_RESULT_SUCCESS;
}

ur_result_t backend_function_create(struct backend_module *module, const char *symbol,
                                    struct backend_function **function,
                                    struct function_facts *facts) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(module->program, symbol, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_KERNEL_NAME, status,
                           "the program has no kernel %s", symbol);
    }
    TRY(opencl_check(status, "clCreateKernel"));
    cl_uint count = 0;
    status = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL);
    struct backend_function *made = calloc(1, sizeof(*made) + count * sizeof(struct parameter));
    if (!made) {
        clReleaseKernel(kernel);
        return fail_out_of_memory();
    }
    made->context = module->context;
    made->member = opencl_context_member(module->context, module->device);
    made->kernel = kernel;
    made->parameter_count = count;
    ur_result_t result =
        status == CL_SUCCESS ? prepare(made, facts) : opencl_check(status, "clGetKernelInfo");
    if (result != UR_RESULT_SUCCESS) {
        backend_function_destroy(made);
        return result;
    }
    *function = made;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_function_renew(struct backend_function *function) {
    ASSERT_LOCKED(&function->lock);
    cl_program program = NULL;
    cl_kernel old = function->kernel;
    TRY(CL(clGetKernelInfo, old, CL_KERNEL_PROGRAM, sizeof(program), &program, NULL));
    char *symbol = NULL;
    TRY(CL_FETCH_STRING(&symbol, clGetKernelInfo, old, CL_KERNEL_FUNCTION_NAME));
    cl_int status = CL_SUCCESS;
    cl_kernel fresh = clCreateKernel(program, symbol, &status);
    free(symbol);
    TRY(opencl_check(status, "clCreateKernel"));
    if (function->replaced) {
        clReleaseKernel(old);
    } else {
        function->replaced = old;
    }
    function->kernel = fresh;
    function->generation = function->context->generation - 1;
    for (cl_uint i = 0; i < function->parameter_count; i++) {
        function->parameters[i].had_pointer = false;
        function->parameters[i].known.kind = ARGUMENT_UNSET;
    }
    return UR_RESULT_SUCCESS;
}

void backend_function_destroy(struct backend_function *function) {
    if (function->replaced) {
        clReleaseKernel(function->replaced);
    }
    clReleaseKernel(function->kernel);
    free(function);
}

// OpenCL promises that the items of one group run together, and nothing about two groups.
ur_result_t backend_function_resident_groups(struct backend_function *function,
                                             const size_t group_size[3], size_t local_bytes,
                                             uint32_t *count) {
    (void)function;
    (void)group_size;
    (void)local_bytes;
    *count = 1;
    return UR_RESULT_SUCCESS;
}
