// Programs and kernels. A binary is one or more of the executor's, end to end.
#include "adapters/host/module.h"

#include "adapters/host/device.h"
#include "adapters/host/machine.h"
#include "util/error.h"

#include <stdlib.h>

struct backend_module {
    struct text binary;
    struct ARRAY_OF(struct executor_module *) parts;
};

ur_result_t backend_compiler_identity(struct backend_device *device, struct text *identity) {
    (void)device;
    return executor_compiler_identity(identity);
}

ur_result_t backend_compile(struct backend_context *context, struct backend_device *device,
                            const char *source, const char *const *options, struct text *binary,
                            struct text *log) {
    (void)context;
    (void)device;
    return executor_compile(source, options, binary, log);
}

ur_result_t backend_check_binary(struct backend_device *device, const struct binary *binary) {
    (void)device;
    const char *bytes = binary->bytes;
    size_t offset = 0;
    do {
        TRY(executor_check_binary(bytes + offset, binary->size - offset));
        offset += executor_binary_size(bytes + offset);
    } while (offset < binary->size);
    return UR_RESULT_SUCCESS;
}

static const struct executor_kernel *find_kernel(const struct backend_module *module,
                                                 const char *symbol) {
    const struct executor_kernel *kernel = NULL;
    for (size_t i = 0; i < module->parts.count && !kernel; i++) {
        kernel = executor_module_find(module->parts.items[i], symbol);
    }
    return kernel;
}

// Of the part that was loaded last.
static ur_result_t check_kernels(const struct backend_module *module) {
    size_t count;
    const struct executor_kernel *kernels =
        executor_module_kernels(module->parts.items[module->parts.count - 1], &count);
    for (size_t i = 0; i < count; i++) {
        if (find_kernel(module, kernels[i].symbol) != &kernels[i]) {
            return fail(UR_RESULT_ERROR_PROGRAM_LINK_FAILURE, "two programs define the kernel %s",
                        kernels[i].symbol);
        }
        if (kernels[i].fixed_local_bytes > HOST_LOCAL_MEMORY_SIZE) {
            return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                        "%s declares %zu bytes of local memory, and the device has %d",
                        kernels[i].symbol, kernels[i].fixed_local_bytes, HOST_LOCAL_MEMORY_SIZE);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t load_parts(struct backend_module *module, const struct module_request *request) {
    for (uint32_t i = 0; i < request->binary_count; i++) {
        text_append(&module->binary, request->binaries[i].bytes, request->binaries[i].size);
    }
    if (module->binary.failed) {
        return fail_out_of_memory();
    }
    for (size_t offset = 0; offset < module->binary.size;) {
        if (!ARRAY_RESERVE(&module->parts, 1)) {
            return fail_out_of_memory();
        }
        const char *binary = module->binary.data + offset;
        struct executor_module *part;
        TRY(executor_module_load(binary, module->binary.size - offset, &part));
        ARRAY_PUSH(&module->parts, part);
        TRY(check_kernels(module));
        offset += executor_binary_size(binary);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_module_create(struct backend_context *context, struct backend_device *device,
                                  const struct module_request *request,
                                  struct backend_module **module, struct text *log) {
    (void)context;
    (void)device;
    struct backend_module *created = calloc(1, sizeof(*created));
    if (!created) {
        return fail_out_of_memory();
    }
    ur_result_t result = load_parts(created, request);
    if (result != UR_RESULT_SUCCESS) {
        text_format(log, "%s\n", error_last()->message);
        backend_module_destroy(created);
        return result;
    }
    *module = created;
    return UR_RESULT_SUCCESS;
}

void backend_module_destroy(struct backend_module *module) {
    for (size_t i = 0; i < module->parts.count; i++) {
        executor_module_unload(module->parts.items[i]);
    }
    ARRAY_DEINIT(&module->parts);
    text_deinit(&module->binary);
    free(module);
}

ur_result_t backend_module_binary(struct backend_module *module, struct text *binary) {
    text_append(binary, module->binary.data, module->binary.size);
    return binary->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t backend_module_symbols(struct backend_module *module, struct text *symbols) {
    for (size_t i = 0; i < module->parts.count; i++) {
        size_t count;
        const struct executor_kernel *kernels =
            executor_module_kernels(module->parts.items[i], &count);
        for (size_t k = 0; k < count; k++) {
            text_format(symbols, "%s;", kernels[k].symbol);
        }
    }
    return symbols->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t backend_module_global(struct backend_module *module, const char *symbol, void **address,
                                  size_t *size) {
    (void)module;
    (void)address;
    (void)size;
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "there is no device variable %s: portable source has none", symbol);
}

ur_result_t backend_function_create(struct backend_module *module, const char *symbol,
                                    struct backend_function **function,
                                    struct function_facts *facts) {
    const struct executor_kernel *kernel = find_kernel(module, symbol);
    if (!kernel) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "the program has no kernel %s", symbol);
    }
    facts->parameter_count = kernel->parameter_count;
    facts->parameter_sizes = kernel->parameter_sizes;
    facts->max_group_size = EXECUTOR_MAX_GROUP_SIZE;
    facts->group_size_multiple = 1;
    facts->sub_group_size = 1;
    facts->fixed_local_bytes = kernel->fixed_local_bytes;
    *function = (struct backend_function *)(void *)kernel;
    return UR_RESULT_SUCCESS;
}

void backend_function_destroy(struct backend_function *function) {
    (void)function;
}

// A group for each thread, so even groups that spin on each other's atomics make progress. Local
// memory is ordinary memory, and every group can have all that the device allows.
ur_result_t backend_function_resident_groups(struct backend_function *function,
                                             const size_t group_size[3], size_t local_bytes,
                                             uint32_t *count) {
    (void)function;
    (void)group_size;
    (void)local_bytes;
    *count = (uint32_t)machine()->cores;
    return UR_RESULT_SUCCESS;
}
