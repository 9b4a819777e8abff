// Loads and links code with the driver's own compiler, and asks the driver about its kernels.
#include "adapters/cuda/binary.h"
#include "adapters/cuda/calls.h"
#include "adapters/cuda/parameters.h"
#include "adapters/cuda/root_barrier.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/log.h"

#include <stdlib.h>
#include <string.h>

#define LOG_CAPACITY 16384
#define MAX_REGISTERS 255

struct jit {
    unsigned count;
    int options[5];
    void *values[5];
    char errors[LOG_CAPACITY];
    char remarks[LOG_CAPACITY];
};

static void add_option(struct jit *jit, int option, uintptr_t value) {
    jit->options[jit->count] = option;
    jit->values[jit->count++] = (void *)value;
}

// DPC++ passes its compiler's flags as build options. Only this one means anything to the driver.
static ur_result_t add_register_limit(struct jit *jit, const char *options) {
    const char *option = strstr(options, "maxrregcount");
    if (option == NULL) {
        return UR_RESULT_SUCCESS;
    }
    const char *number = option + strlen("maxrregcount");
    number += strspn(number, "= ");
    unsigned long limit = strtoul(number, NULL, 10);
    if (limit == 0) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "maxrregcount needs a number above 0 in the build options '%s'", options);
    }
    add_option(jit, CU_JIT_MAX_REGISTERS, limit < MAX_REGISTERS ? limit : MAX_REGISTERS);
    return UR_RESULT_SUCCESS;
}

// `units` are the binaries' PTX, or null to take the binaries as they are.
static struct binary choose_binary(const struct module_request *request,
                                   const struct ptx_unit *units, uint32_t index) {
    return units != NULL && units[index].repaired.size > 0
               ? (struct binary){units[index].repaired.data, units[index].repaired.size}
               : request->binaries[index];
}

static ur_result_t link_binaries(struct backend_module *module,
                                 const struct module_request *request, const struct ptx_unit *units,
                                 struct jit *jit) {
    CUlinkState state = NULL;
    TRY(driver_result(module->device,
                      cuda.cuLinkCreate_v2(jit->count, jit->options, jit->values, &state),
                      "starting the linker"));
    int status = DRIVER_SUCCESS;
    for (uint32_t i = 0; i < request->binary_count && status == DRIVER_SUCCESS; i++) {
        struct binary binary = choose_binary(request, units, i);
        int kind = cuda_binary_kind(&binary);
        size_t size = kind == CU_JIT_INPUT_PTX ? strlen(binary.bytes) + 1 : binary.size;
        status =
            cuda.cuLinkAddData_v2(state, kind, (void *)binary.bytes, size, NULL, 0, NULL, NULL);
    }
    void *cubin = NULL;
    size_t size = 0;
    if (status == DRIVER_SUCCESS) {
        status = cuda.cuLinkComplete(state, &cubin, &size);
    }
    if (status == DRIVER_SUCCESS) {
        text_append(&module->linked, cubin, size);
        if (module->root_barrier_fault == NULL) {
            cuda_binary_add_faulty_list(&module->linked, &module->faulty_kernels);
        }
        module->binary = module->readable =
            (struct binary){module->linked.data, module->linked.size};
    }
    cuda.cuLinkDestroy(state);

    ur_result_t result = driver_result(module->device, status, "linking programs");
    // The linker has no status of its own for a missing or doubled symbol, but it says so.
    if (result != UR_RESULT_SUCCESS && jit->errors[0] != '\0') {
        return fail_vendor(UR_RESULT_ERROR_PROGRAM_LINK_FAILURE, status, "%s",
                           error_last()->message);
    }
    return module->linked.failed ? fail_out_of_memory() : result;
}

static ur_result_t load(struct backend_module *module, const struct module_request *request,
                        const struct ptx_unit *units, struct jit *jit) {
    memset(jit, 0, sizeof *jit);
    text_deinit(&module->linked);
    add_option(jit, CU_JIT_ERROR_LOG_BUFFER, (uintptr_t)jit->errors);
    add_option(jit, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, LOG_CAPACITY - 1);
    add_option(jit, CU_JIT_INFO_LOG_BUFFER, (uintptr_t)jit->remarks);
    add_option(jit, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, LOG_CAPACITY - 1);
    TRY(add_register_limit(jit, request->options));
    struct binary binary = choose_binary(request, units, 0);
    if (request->binary_count > 1) {
        TRY(link_binaries(module, request, units, jit));
        binary = module->binary;
        jit->count = 0; // Machine code needs no options, and the linker's log stays.
    }
    return driver_result(module->device,
                         cuda.cuModuleLoadDataEx(&module->handle, binary.bytes, jit->count,
                                                 jit->options, jit->values),
                         "loading a program");
}

static ur_result_t repair(struct backend_module *module, const struct module_request *request,
                          struct ptx_unit *units) {
    for (uint32_t i = 0; i < request->binary_count; i++) {
        struct bytes faulty;
        if (cuda_binary_faulty_list(&request->binaries[i], &faulty)) {
            text_append(&module->faulty_kernels, faulty.data, faulty.size);
            continue;
        }
        if (is_translated_ptx(&request->binaries[i])) { // Its barrier is right.
            continue;
        }
        TRY(cuda_binary_extract(&request->binaries[i], CU_JIT_INPUT_PTX,
                                cuda_architecture(module->device), &units[i].original));
        if (units[i].original.size == 0) {
            module->root_barrier_fault = "Yoke repairs the barrier of SYCL's root group in PTX, "
                                         "and the program has none that it can read for this GPU";
        }
    }
    return root_barrier_repair(units, request->binary_count, &module->faulty_kernels);
}

// A driver that is older than the toolkit, or lacks its compiler, still takes the binaries' cubins.
static ur_result_t load_repaired(struct backend_module *module,
                                 const struct module_request *request, const struct ptx_unit *units,
                                 struct jit *jit) {
    bool has_repairs = false;
    for (uint32_t i = 0; i < request->binary_count; i++) {
        has_repairs |= units[i].repaired.size > 0;
    }
    ur_result_t result = load(module, request, units, jit);
    if (!has_repairs || result == UR_RESULT_SUCCESS ||
        result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
        result == UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) {
        return result;
    }
    log_info("the repaired PTX did not load: %s\n%s", error_last()->message, jit->errors);
    module->root_barrier_fault = "Yoke repairs the barrier of SYCL's root group in PTX, and the "
                                 "driver did not compile this program's; it may be too old";
    return load(module, request, NULL, jit);
}

// Takes `ptx` when the binary is a fatbin that has no uncompressed cubin.
static ur_result_t make_readable(struct backend_module *module, struct text *ptx) {
    if (cuda_binary_kind(&module->binary) != CU_JIT_INPUT_FATBINARY ||
        cuda_binary_cubin(&module->binary).size > 0) {
        return UR_RESULT_SUCCESS;
    }
    module->unpacked = *ptx;
    *ptx = (struct text){0};
    if (module->unpacked.size == 0) {
        TRY(cuda_binary_extract(&module->binary, CU_JIT_INPUT_CUBIN,
                                cuda_architecture(module->device), &module->unpacked));
    }
    module->readable = (struct binary){text_string(&module->unpacked), module->unpacked.size};
    return UR_RESULT_SUCCESS;
}

static ur_result_t prepare_and_load(struct backend_module *module,
                                    const struct module_request *request, struct ptx_unit *units,
                                    struct jit *jit) {
    TRY(repair(module, request, units));
    if (request->binary_count == 1) {
        TRY(make_readable(module, &units[0].original));
    }
    return load_repaired(module, request, units, jit);
}

ur_result_t binding_module_load(struct backend_module *module, const struct module_request *request,
                                struct text *log) {
    struct jit *jit = calloc(1, sizeof *jit);
    struct ptx_unit *units = calloc(request->binary_count, sizeof *units);
    if (jit == NULL || units == NULL) {
        free(jit);
        free(units);
        return fail_out_of_memory();
    }
    ur_result_t result = prepare_and_load(module, request, units, jit);
    bool has_both = jit->errors[0] != '\0' && jit->remarks[0] != '\0';
    text_format(log, "%s%s%s", jit->errors, has_both ? "\n" : "", jit->remarks);
    for (uint32_t i = 0; i < request->binary_count; i++) {
        text_deinit(&units[i].original);
        text_deinit(&units[i].repaired);
    }
    free(units);
    free(jit);
    return result;
}

int binding_module_function(const struct backend_module *module, const char *symbol,
                            struct driver_function **function) {
    return driver.module_function(function, module->handle, symbol);
}

ur_result_t binding_module_symbols(const struct backend_module *module, struct text *symbols) {
    const char *action = "listing a program's kernels";
    if (cuda.cuModuleGetFunctionCount == NULL || cuda.cuModuleEnumerateFunctions == NULL ||
        cuda.cuFuncGetName == NULL) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                    "%s needs a driver for CUDA 12.4 or later", action);
    }
    unsigned count = 0;
    TRY(driver_result(module->device, cuda.cuModuleGetFunctionCount(&count, module->handle),
                      action));
    if (count == 0) {
        return UR_RESULT_SUCCESS;
    }
    struct driver_function **functions = calloc(count, sizeof *functions);
    if (functions == NULL) {
        return fail_out_of_memory();
    }
    int status = cuda.cuModuleEnumerateFunctions(functions, count, module->handle);
    for (unsigned i = 0; i < count && status == DRIVER_SUCCESS; i++) {
        const char *name = NULL;
        status = cuda.cuFuncGetName(&name, functions[i]);
        if (status == DRIVER_SUCCESS) {
            text_format(symbols, "%s;", name);
        }
    }
    free(functions);
    return driver_result(module->device, status, action);
}

ur_result_t binding_describe_kernel(const struct backend_module *module, const char *symbol,
                                    struct driver_function *function,
                                    struct kernel_traits *traits) {
    struct parameter_sizes *sizes = traits->parameter_sizes;
    cuda_read_required_group_size(&module->readable, symbol, traits->required_group_size);
    if (cuda.cuFuncGetParamInfo == NULL) {
        traits->knows_parameters = cuda_read_parameter_sizes(&module->readable, symbol, sizes);
        return UR_RESULT_SUCCESS;
    }
    for (size_t index = 0;; index++) {
        size_t offset = 0;
        size_t size = 0;
        int status = cuda.cuFuncGetParamInfo(function, index, &offset, &size);
        // Only by refusing an index does the driver tell how many there are.
        if (status == DRIVER_INVALID_VALUE) {
            traits->knows_parameters = true;
            return UR_RESULT_SUCCESS;
        }
        TRY(driver_result(module->device, status, "reading a kernel's parameters"));
        ARRAY_PUSH(sizes, (uint32_t)size);
    }
}
