// Modules are OpenCL programs, and a native binary is the OpenCL runtime's. As in Intel's, the
// SPIR-V that it came from is kept in it: here at its end, followed by the runtime's binary's size.
#include "test/drivers/level_zero/driver.h"

#include "util/array.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct _ze_module_build_log_handle_t {
    char *text;
};

struct variable {
    ze_module_handle_t module;
    uintptr_t start;
    size_t size;
};

// Those whose address the client has asked for. The driver's lock guards them.
static struct ARRAY_OF(struct variable) variables;

bool module_has_variable_at(const void *address) {
    ARRAY_FOR_EACH(variable, &variables) {
        if ((uintptr_t)address - variable->start < variable->size) {
            return true;
        }
    }
    return false;
}

static void forget_variables(ze_module_handle_t module) {
    pthread_mutex_lock(&driver.lock);
    for (size_t i = variables.count; i-- > 0;) {
        if (variables.items[i].module == module) {
            variables.items[i] = variables.items[--variables.count];
        }
    }
    pthread_mutex_unlock(&driver.lock);
}

static void keep_log(cl_program program, ze_module_build_log_handle_t log) {
    size_t size = 0;
    if (program != NULL && clGetProgramBuildInfo(program, driver.device, CL_PROGRAM_BUILD_LOG, 0,
                                                 NULL, &size) == CL_SUCCESS) {
        free(log->text);
        log->text = allocate(size);
        clGetProgramBuildInfo(program, driver.device, CL_PROGRAM_BUILD_LOG, size, log->text, NULL);
    }
}

static bool is_option(const char *word) {
    return word[0] != '-' || strcmp(word, "-g") == 0 || strcmp(word, "-library-compilation") == 0 ||
           strcmp(word, "-igc_opts") == 0 ||
           ((strncmp(word, "-ze-", 4) == 0 || strncmp(word, "-cl-", 4) == 0) &&
            strstr(word + 1, "-ze-") == NULL && strstr(word + 1, "-cl-") == NULL);
}

// None of Intel's options means anything to OpenCL on a CPU, so they are only checked. As in
// Intel's driver, those of a module and of its images are joined with nothing between them.
static bool takes_options(const ze_module_desc_t *description, ze_module_build_log_handle_t log) {
    const ze_module_program_exp_desc_t *inputs = description->pNext;
    struct text options = {0};
    text_format(&options, " %s", description->pBuildFlags);
    for (uint32_t i = 0; inputs != NULL && i < inputs->count; i++) {
        text_add(&options, inputs->pBuildFlags[i]);
    }
    char *rest = NULL;
    const char *word = strtok_r(options.data, " ", &rest);
    while (word != NULL && is_option(word)) {
        word = strtok_r(NULL, " ", &rest);
    }
    if (word != NULL) {
        free(log->text);
        log->text = allocate(strlen(word) + sizeof "unknown option: ");
        sprintf(log->text, "unknown option: %s", word);
    }
    text_deinit(&options);
    return word == NULL;
}

static ze_result_t link_all(const ze_module_program_exp_desc_t *inputs, cl_program *linked,
                            ze_module_build_log_handle_t log) {
    cl_program *parts = allocate(inputs->count * sizeof *parts);
    cl_int error = CL_SUCCESS;
    uint32_t count = 0;
    for (; count < inputs->count && error == CL_SUCCESS; count++) {
        parts[count] = clCreateProgramWithIL(driver.context, inputs->pInputModules[count],
                                             inputs->inputSizes[count], NULL);
        error = clCompileProgram(parts[count], 0, NULL, "", 0, NULL, NULL, NULL, NULL);
        keep_log(parts[count], log);
    }
    if (error == CL_SUCCESS) {
        *linked = clLinkProgram(driver.context, 0, NULL, "", count, parts, NULL, NULL, &error);
        keep_log(*linked, log);
    }
    while (count > 0) {
        clReleaseProgram(parts[--count]);
    }
    free(parts);
    return error == CL_SUCCESS ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_MODULE_LINK_FAILURE;
}

// The size of the runtime's part, or 0 when that makes no sense.
static size_t runtime_size(const ze_module_desc_t *native) {
    size_t size = 0;
    if (native->inputSize > sizeof size) {
        memcpy(&size, native->pInputModule + native->inputSize - sizeof size, sizeof size);
    }
    return size <= native->inputSize - sizeof size ? size : 0;
}

static struct text spirv_of(const ze_module_desc_t *description) {
    struct text spirv = {0};
    const ze_module_program_exp_desc_t *inputs = description->pNext;
    for (uint32_t i = 0; inputs != NULL && i < inputs->count; i++) {
        text_append(&spirv, inputs->pInputModules[i], inputs->inputSizes[i]);
    }
    if (description->format == ZE_MODULE_FORMAT_NATIVE) {
        size_t start = runtime_size(description);
        text_append(&spirv, description->pInputModule + start,
                    description->inputSize - start - sizeof start);
    } else if (inputs == NULL) {
        text_append(&spirv, description->pInputModule, description->inputSize);
    }
    return spirv;
}

static ze_result_t build(const ze_module_desc_t *description, cl_program *program,
                         ze_module_build_log_handle_t log) {
    if (description->format == ZE_MODULE_FORMAT_IL_SPIRV && !takes_options(description, log)) {
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    if (description->pNext != NULL) {
        const ze_module_program_exp_desc_t *inputs = description->pNext;
        TYPED(inputs, MODULE_PROGRAM_EXP_DESC);
        RULE(!driver.is_old, UNSUPPORTED_FEATURE);
        RULE(inputs->pConstants == NULL, UNSUPPORTED_FEATURE);
        return link_all(inputs, program, log);
    }
    const uint8_t *bytes = description->pInputModule;
    bool is_spirv = description->format == ZE_MODULE_FORMAT_IL_SPIRV;
    RULE(description->pConstants == NULL, UNSUPPORTED_FEATURE);
    size_t size = is_spirv ? description->inputSize : runtime_size(description);
    *program = is_spirv ? clCreateProgramWithIL(driver.context, bytes, size, NULL)
                        : clCreateProgramWithBinary(driver.context, 1, &driver.device, &size,
                                                    &bytes, NULL, NULL);
    cl_int error = clBuildProgram(*program, 0, NULL, "", NULL, NULL);
    keep_log(*program, log);
    if (error == CL_SUCCESS) {
        return ZE_RESULT_SUCCESS;
    }
    return is_spirv ? ZE_RESULT_ERROR_MODULE_BUILD_FAILURE : ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
}

static char *kernel_names(cl_program program) {
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = allocate(size + 1);
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    for (char *end = strchr(names, ';'); end != NULL; end = strchr(end + 1, ';')) {
        *end = '\0';
    }
    return names;
}

// OpenCL builds no program with unresolved imports, but does compile one.
static bool only_lacks_symbols(const ze_module_desc_t *description) {
    if (description->pNext != NULL || description->format != ZE_MODULE_FORMAT_IL_SPIRV) {
        return false;
    }
    cl_program program = clCreateProgramWithIL(driver.context, description->pInputModule,
                                               description->inputSize, NULL);
    cl_int error = clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL);
    clReleaseProgram(program);
    return error == CL_SUCCESS;
}

ze_result_t driver_ModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_module_desc_t *description, ze_module_handle_t *module,
                                ze_module_build_log_handle_t *log_out) {
    TYPED(description, MODULE_DESC);
    ze_module_build_log_handle_t log = allocate(sizeof *log);
    log->text = allocate(0);
    cl_program program = NULL;
    ze_result_t result = build(description, &program, log);
    bool has_imports =
        result != ZE_RESULT_SUCCESS && program != NULL && only_lacks_symbols(description);
    if (log_out != NULL) {
        *log_out = log;
    } else {
        driver_ModuleBuildLogDestroy(log);
    }
    if (result != ZE_RESULT_SUCCESS && !has_imports) {
        clReleaseProgram(program);
        return result;
    }
    *module = allocate(sizeof **module);
    **module = (struct _ze_module_handle_t){
        .context = context,
        .device = device,
        .program = program,
        .has_imports = has_imports,
        .spirv = spirv_of(description),
        .names = kernel_names(program),
        .is_for_large_blocks =
            strstr(description->pBuildFlags, "-ze-opt-greater-than-4GB-buffer-required") != NULL};
    context->children++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_ModuleDestroy(ze_module_handle_t module) {
    RULE(module->kernels == 0, HANDLE_OBJECT_IN_USE);
    forget_variables(module);
    clReleaseProgram(module->program);
    module->context->children--;
    text_deinit(&module->spirv);
    free(module->names);
    free(module);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_ModuleGetProperties(ze_module_handle_t module,
                                       ze_module_properties_t *properties) {
    TYPED(properties, MODULE_PROPERTIES);
    properties->flags = module->has_imports ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0;
    return ZE_RESULT_SUCCESS;
}

// A module with imports becomes a program of all the modules, so they share no variables.
static ze_result_t resolve(ze_module_handle_t module, uint32_t count, ze_module_handle_t *modules,
                           ze_module_build_log_handle_t log) {
    size_t *sizes = allocate(count * sizeof *sizes);
    const uint8_t **binaries = (const uint8_t **)allocate(count * sizeof *binaries);
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = modules[i]->spirv.size;
        binaries[i] = (const uint8_t *)modules[i]->spirv.data;
    }
    ze_module_program_exp_desc_t inputs = {
        .count = count, .inputSizes = sizes, .pInputModules = binaries};
    cl_program linked = NULL;
    ze_result_t result = link_all(&inputs, &linked, log);
    free(sizes);
    free((void *)binaries);
    clReleaseProgram(result == ZE_RESULT_SUCCESS ? module->program : linked);
    if (result == ZE_RESULT_SUCCESS) {
        free(module->names);
        module->program = linked;
        module->names = kernel_names(linked);
        module->has_imports = false;
    }
    return result;
}

ze_result_t driver_ModuleDynamicLink(uint32_t count, ze_module_handle_t *modules,
                                     ze_module_build_log_handle_t *log) {
    RULE(count > 0 && log != NULL, INVALID_ARGUMENT);
    *log = allocate(sizeof **log);
    (*log)->text = allocate(0);
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
        RULE(modules[i]->device == modules[0]->device, INVALID_ARGUMENT);
        result = modules[i]->has_imports ? resolve(modules[i], count, modules, *log) : result;
    }
    return result;
}

ze_result_t driver_ModuleGetNativeBinary(ze_module_handle_t module, size_t *size, uint8_t *bytes) {
    size_t own = 0;
    cl_int error =
        clGetProgramInfo(module->program, CL_PROGRAM_BINARY_SIZES, sizeof own, &own, NULL);
    *size = own + module->spirv.size + sizeof own;
    if (error == CL_SUCCESS && bytes != NULL) {
        error = clGetProgramInfo(module->program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
        memcpy(mempcpy(bytes + own, module->spirv.data, module->spirv.size), &own, sizeof own);
    }
    return error == CL_SUCCESS ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNKNOWN;
}

// An extension of Intel's that Khronos's headers lack.
cl_int clGetDeviceGlobalVariablePointerINTEL(cl_device_id, cl_program, const char *, size_t *,
                                             void **);

ze_result_t driver_ModuleGetGlobalPointer(ze_module_handle_t module, const char *name, size_t *size,
                                          void **address) {
    cl_int error = OPENCL_EXTENSION(clGetDeviceGlobalVariablePointerINTEL)(
        driver.device, module->program, name, size, address);
    if (error != CL_SUCCESS) {
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE; // As Intel's does.
    }
    pthread_mutex_lock(&driver.lock);
    bool is_kept = ARRAY_PUSH(&variables, (struct variable){module, (uintptr_t)*address, *size});
    pthread_mutex_unlock(&driver.lock);
    return is_kept ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

ze_result_t driver_ModuleGetKernelNames(ze_module_handle_t module, uint32_t *count,
                                        const char **names) {
    uint32_t available = 0;
    for (const char *name = module->names; *name != '\0'; name += strlen(name) + 1, available++) {
        if (names != NULL && available < *count) {
            names[available] = name;
        }
    }
    settle_count(count, names, available);
    return ZE_RESULT_SUCCESS;
}

// OpenCL has no addresses of functions, so a kernel's name stands in for its code. Intel's driver
// takes an address that is not null as already found, and has no word for an unknown name.
ze_result_t driver_ModuleGetFunctionPointer(ze_module_handle_t module, const char *wanted,
                                            void **address) {
    for (char *name = module->names; *name != '\0'; name += strlen(name) + 1) {
        if (strcmp(name, wanted) == 0) {
            *address = *address != NULL ? *address : name;
        }
    }
    return *address != NULL ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

ze_result_t driver_ModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t *size,
                                           char *text) {
    size_t needed = strlen(log->text) + 1;
    if (text != NULL) {
        RULE(*size >= needed, INVALID_SIZE);
        memcpy(text, log->text, needed);
    }
    *size = needed;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_ModuleBuildLogDestroy(ze_module_build_log_handle_t log) {
    free(log->text);
    free(log);
    return ZE_RESULT_SUCCESS;
}
