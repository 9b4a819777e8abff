// Queries about kernels.
#include "adapters/core/code/kernel.h"
#include "util/numbers.h"

static ur_result_t reply_attributes(const struct group_limits *limits, const struct reply *reply) {
    struct text attributes = {0};
    const size_t *required = limits->required;
    if (required[0] != 0) {
        text_format(&attributes, "reqd_work_group_size(%zu,%zu,%zu)", required[0], required[1],
                    required[2]);
    }
    if (limits->required_sub_group_size != 0) {
        text_format(&attributes, "%sintel_reqd_sub_group_size(%u)", attributes.size ? " " : "",
                    limits->required_sub_group_size);
    }
    text_append(&attributes, "", 1);
    return reply_gathered(reply, &attributes);
}

// One number for each of the program's devices, in their order: 0 where it has not been built.
static ur_result_t reply_spills(ur_kernel_handle_t kernel, const struct reply *reply) {
    struct ARRAY_OF(uint32_t) sizes = {0};
    for (uint32_t i = 0; i < kernel->program->build_count; i++) {
        struct function *function = NULL;
        ur_result_t result = kernel_function(kernel, kernel->program->builds[i].member, &function);
        if (result != UR_RESULT_SUCCESS && result != UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE) {
            ARRAY_DEINIT(&sizes);
            return result;
        }
        ARRAY_PUSH(&sizes, function ? function->facts.spill_bytes : 0);
    }
    return REPLY_ARRAY(reply, &sizes);
}

ur_result_t core_kernel_get_info(ur_kernel_handle_t kernel, ur_kernel_info_t query,
                                 const struct reply *reply) {
    uint32_t count = kernel->signature.count;
    uint32_t registers = kernel->first->facts.registers;
    switch (query) {
    case UR_KERNEL_INFO_FUNCTION_NAME:
        return reply_string(reply, kernel->name);
    case UR_KERNEL_INFO_NUM_ARGS:
        return count != PARAMETER_COUNT_UNKNOWN ? reply_number(reply, count)
                                                : reply_unsupported(query);
    case UR_KERNEL_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&kernel->object));
    case UR_KERNEL_INFO_CONTEXT:
        return reply_pointer(reply, kernel->context);
    case UR_KERNEL_INFO_PROGRAM:
        return reply_pointer(reply, kernel->program);
    case UR_KERNEL_INFO_ATTRIBUTES:
        return reply_attributes(&kernel->first->limits, reply);
    case UR_KERNEL_INFO_NUM_REGS:
        return registers != 0 ? reply_number(reply, registers) : reply_unsupported(query);
    case UR_KERNEL_INFO_SPILL_MEM_SIZE:
        return kernel->first->facts.knows_spills ? reply_spills(kernel, reply)
                                                 : reply_unsupported(query);
    default:
        return reply_unsupported(query);
    }
}

static ur_result_t reply_global_sizes(const struct device_facts *device,
                                      const struct group_limits *limits,
                                      const struct reply *reply) {
    size_t sizes[3];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t group_size = size_min(limits->max[i], limits->max_linear);
        sizes[i] = size_min(saturating_multiply_add(device->max_group_counts[i], group_size, 0),
                            device->max_global_sizes[i]);
    }
    return reply_bytes(reply, sizes, sizeof sizes);
}

// Only metadata tells what a foreign compiler's kernel declares. Portable source has no way to.
static ur_result_t reply_declared_maximum(ur_kernel_handle_t kernel, ur_kernel_group_info_t query,
                                          const struct reply *reply) {
    const struct metadata *metadata = &kernel->program->metadata;
    if (kernel->style == KERNEL_NATIVE && metadata->records.size == 0) {
        return reply_unsupported(query);
    }
    struct group_limits declared = metadata_group_limits(metadata, kernel->name);
    return query == UR_KERNEL_GROUP_INFO_COMPILE_MAX_WORK_GROUP_SIZE
               ? reply_bytes(reply, declared.max, sizeof declared.max)
               : reply_number(reply, declared.max_linear);
}

ur_result_t core_kernel_get_group_info(ur_kernel_handle_t kernel, ur_device_handle_t device,
                                       ur_kernel_group_info_t query, const struct reply *reply) {
    struct function *function;
    TRY(kernel_function_on_device(kernel, device, &function));
    switch (query) {
    case UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE:
        return reply_global_sizes(&device->facts, &function->limits, reply);
    case UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE:
        return reply_number(reply, function->limits.max_linear);
    case UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE:
        return reply_bytes(reply, function->limits.required, sizeof function->limits.required);
    case UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE:
        return reply_number(reply, function->facts.fixed_local_bytes);
    case UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return reply_number(reply, size_max(function->facts.group_size_multiple, 1));
    case UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE:
        return reply_number(reply, function->facts.private_bytes);
    case UR_KERNEL_GROUP_INFO_COMPILE_MAX_WORK_GROUP_SIZE:
    case UR_KERNEL_GROUP_INFO_COMPILE_MAX_LINEAR_WORK_GROUP_SIZE:
        return reply_declared_maximum(kernel, query, reply);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t core_kernel_get_sub_group_info(ur_kernel_handle_t kernel, ur_device_handle_t device,
                                           ur_kernel_sub_group_info_t query,
                                           const struct reply *reply) {
    struct function *function;
    TRY(kernel_function_on_device(kernel, device, &function));
    uint32_t size = function->facts.sub_group_size;
    if (size == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "%s has no sub-groups",
                    device->facts.name);
    }
    switch (query) {
    case UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE:
        return reply_number(reply, size);
    case UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS:
        return reply_number(reply, divide_up(function->limits.max_linear, size));
    case UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS:
        // 0 is "not declared", and neither SYCL nor portable source can declare it.
        return reply_number(reply, 0);
    case UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL:
        return reply_number(reply, function->limits.required_sub_group_size);
    default:
        return reply_unsupported(query);
    }
}
