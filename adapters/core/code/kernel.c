// Making kernels. Queries are in kernel_info.c.
#include "adapters/core/code/kernel.h"

#include "adapters/core/code/source_sizes.h"
#include "adapters/core/code/sycl_constants.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

static struct object_allocator kernel_allocator = OBJECT_ALLOCATOR_OF(struct ur_kernel_handle_t_);

static const char *const symbol_suffixes[] = {
    [KERNEL_NATIVE] = "",
    [KERNEL_PLAIN] = YOKE_PLAIN_SUFFIX,
    [KERNEL_GROUP] = YOKE_GROUP_SUFFIX,
    [KERNEL_GRID] = YOKE_GRID_SUFFIX,
};

size_t kernel_name_length(const char *symbol, size_t length) {
    for (size_t style = KERNEL_PLAIN; style < COUNT_OF(symbol_suffixes); style++) {
        size_t suffix_length = strlen(symbol_suffixes[style]);
        if (length > suffix_length &&
            memcmp(symbol + length - suffix_length, symbol_suffixes[style], suffix_length) == 0) {
            return length - suffix_length;
        }
    }
    return length;
}

static void destroy_function(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    struct function *function = CONTAINER_OF(retired, struct function, retired);
    if (function->backend) {
        backend_function_destroy(function->backend);
    }
    code_drop(function->code);
    free(function->spirv_sizes);
    free(function);
}

// OpenCL's and Level Zero's drivers do not tell these, and some take a value of any size.
static ur_result_t read_parameter_sizes(struct function *function, const char *symbol) {
    uint32_t count = function->facts.parameter_count;
    if (function->facts.parameter_sizes || count == PARAMETER_COUNT_UNKNOWN || count == 0) {
        return UR_RESULT_SUCCESS;
    }
    function->spirv_sizes = calloc(count, sizeof *function->spirv_sizes);
    if (!function->spirv_sizes) {
        return fail_out_of_memory();
    }
    ARRAY_FOR_EACH(part, &function->code->parts) {
        struct binary binary = blob_binary(part->binary);
        if (source_parameter_sizes(&binary, symbol, count, function->spirv_sizes) ||
            binary_spirv_parameter_sizes(&binary, symbol, count, function->spirv_sizes)) {
            function->facts.parameter_sizes = function->spirv_sizes;
            break;
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t find_symbol(ur_kernel_handle_t kernel, struct backend_module *module,
                               struct function *function) {
    SCOPED_TEXT(symbol);
    text_format(&symbol, "%s%s", kernel->name, symbol_suffixes[kernel->style]);
    struct backend_function *backend;
    function->facts = (struct function_facts){0};
    ur_result_t result =
        symbol.failed ? fail_out_of_memory()
                      : backend_function_create(module, symbol.data, &backend, &function->facts);
    // A driver may put a kernel's code on the device only now.
    if (!symbol.failed && memory_make_room(result)) {
        function->facts = (struct function_facts){0};
        result = backend_function_create(module, symbol.data, &backend, &function->facts);
    }
    function->backend = result == UR_RESULT_SUCCESS ? backend : NULL;
    TRY(result);
    return read_parameter_sizes(function, symbol.data);
}

// Which symbol exists tells the kernel's style.
static ur_result_t find_style(ur_kernel_handle_t kernel, struct backend_module *module,
                              struct function *function) {
    for (size_t style = 0; style < COUNT_OF(symbol_suffixes); style++) {
        kernel->style = (enum kernel_style)style;
        ur_result_t result = find_symbol(kernel, module, function);
        if (result != UR_RESULT_ERROR_INVALID_KERNEL_NAME) {
            return result;
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "the program has no kernel named \"%s\"",
                kernel->name);
}

static size_t tighter(size_t limit, size_t other_or_none) {
    return other_or_none != 0 ? size_min(limit, other_or_none) : limit;
}

static void combine_limits(ur_kernel_handle_t kernel, struct function *function) {
    const struct device_facts *device =
        &kernel->context->members[function->code->member].device->facts;
    const struct function_facts *facts = &function->facts;
    struct group_limits *limits = &function->limits;
    *limits = metadata_group_limits(&kernel->program->metadata, kernel->name);
    function->declared_max_linear = tighter(device->max_group_size, limits->max_linear);
    limits->max_linear = tighter(function->declared_max_linear, facts->max_group_size);
    for (size_t i = 0; i < COUNT_OF(limits->max); i++) {
        limits->max[i] = tighter(device->max_group_sizes[i], limits->max[i]);
    }
    if (limits->required[0] == 0) {
        memcpy(limits->required, facts->required_group_size, sizeof limits->required);
    }
    if (limits->required_sub_group_size == 0) {
        limits->required_sub_group_size = facts->required_sub_group_size;
    }
}

ur_result_t kernel_load(ur_kernel_handle_t kernel, uint32_t member, struct function **loaded) {
    struct code *code;
    struct backend_module *module;
    TRY(program_executable(kernel->program, member, &code, &module));
    struct function *function = calloc(1, sizeof *function);
    if (!function) {
        code_drop(code);
        return fail_out_of_memory();
    }
    function->code = code;
    function->retired.end = destroy_function;
    ur_result_t result = member == ANY_MEMBER ? find_style(kernel, module, function)
                                              : find_symbol(kernel, module, function);
    struct function *earlier = NULL;
    if (result == UR_RESULT_SUCCESS) {
        combine_limits(kernel, function);
        member = member == ANY_MEMBER ? code->member : member;
        if (atomic_compare_exchange_strong(&kernel->functions[member], &earlier, function)) {
            *loaded = function;
            return UR_RESULT_SUCCESS;
        }
    }
    destroy_function(kernel->context, &function->retired);
    *loaded = earlier;
    return result;
}

ur_result_t kernel_function_on_device(ur_kernel_handle_t kernel, ur_device_handle_t device,
                                      struct function **function) {
    uint32_t member;
    TRY(context_find_member(kernel->context, device, &member));
    return kernel_function(kernel, member, function);
}

void kernel_drop(ur_kernel_handle_t kernel) {
    if (!object_drop(&kernel->object)) {
        return;
    }
    for (uint32_t i = 0; kernel->functions && i < kernel->context->member_count; i++) {
        struct function *function = kernel->functions[i];
        if (function) {
            retire(kernel->context, &function->retired);
        }
    }
    ur_program_handle_t program = kernel->program;
    if (kernel->owns_program) {
        core_program_release(program);
    }
    argument_store_deinit(&kernel->arguments);
    free((void *)kernel->functions);
    free(kernel->passing.sizes);
    free(kernel->name);
    object_destroy(&kernel_allocator, &kernel->object);
    program_drop(program);
}

static struct signature read_signature(ur_kernel_handle_t kernel) {
    struct function *function = kernel->first;
    const struct device_facts *device =
        &kernel->context->members[function->code->member].device->facts;
    struct signature signature = {
        .name = kernel->name,
        .count = function->facts.parameter_count,
        .sizes = function->facts.parameter_sizes,
        .byte_limit = size_min(device->max_parameter_bytes, ARGUMENT_BYTES_LIMIT),
        .takes_scratch =
            device->launch_capabilities & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
        .narrows_values = kernel->style == KERNEL_NATIVE,
    };
    if (kernel->style != KERNEL_NATIVE) {
        signature.count -= signature.count != PARAMETER_COUNT_UNKNOWN && signature.count > 0;
        signature.byte_limit -= sizeof(struct yoke_frame);
    }
    return signature;
}

ur_result_t core_kernel_create(ur_program_handle_t program, const char *name,
                               ur_kernel_handle_t *handle) {
    *handle = NULL;
    ur_kernel_handle_t kernel = object_create(&kernel_allocator, HANDLE_KERNEL);
    if (!kernel) {
        return fail_out_of_memory();
    }
    object_hold(&program->object);
    kernel->program = program;
    kernel->context = program->context;
    kernel->name = strdup(name);
    kernel->functions = calloc(program->context->member_count, sizeof *kernel->functions);
    ur_result_t result = kernel->name && kernel->functions
                             ? kernel_load(kernel, ANY_MEMBER, &kernel->first)
                             : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        kernel->signature = read_signature(kernel);
        result = sycl_constants_prepare_kernel(kernel);
    }
    if (result == UR_RESULT_SUCCESS) {
        result = argument_store_init(&kernel->arguments, &kernel->signature);
    }
    if (result != UR_RESULT_SUCCESS) {
        kernel_drop(kernel);
        return result;
    }
    *handle = kernel;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_kernel_retain(ur_kernel_handle_t kernel) {
    return object_retain(&kernel->object);
}

ur_result_t core_kernel_release(ur_kernel_handle_t kernel) {
    if (object_release(&kernel->object)) {
        kernel_drop(kernel);
    }
    return UR_RESULT_SUCCESS;
}

// Kernels may always follow pointers to any USM, and a cache configuration is only a hint.
ur_result_t core_kernel_set_exec_info(ur_kernel_handle_t kernel, ur_kernel_exec_info_t name,
                                      size_t size,
                                      const ur_kernel_exec_info_properties_t *properties,
                                      const void *value) {
    (void)kernel;
    (void)name;
    (void)size;
    (void)properties;
    (void)value;
    return UR_RESULT_SUCCESS;
}
