#include "test/drivers/cuda/module.h"

#include "test/drivers/cuda/memory.h"
#include "test/drivers/cuda/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JIT_OPTION_COUNT 35
#define USUAL_REGISTERS 32
#define BLOCK_REGISTERS 65536

struct CUmod_st {
    struct object object;
    struct list functions;
    unsigned function_count;
    struct list variables;
    const void *last_host_image; // While it loads.
};

struct variable {
    struct list link;
    struct allocation *allocation;
    char name[];
};

CUresult jit_logs_init(struct jit_logs *logs, unsigned count, const int *options, void **values) {
    *logs = (struct jit_logs){0};
    struct jit_logs information = {0};
    REQUIRE(count == 0 || (options != NULL && values != NULL), CUDA_ERROR_INVALID_VALUE);
    for (unsigned i = 0; i < count; i++) {
        REQUIRE(options[i] >= 0 && options[i] < JIT_OPTION_COUNT, CUDA_ERROR_INVALID_VALUE);
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) {
            logs->errors = values[i];
        } else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
            logs->capacity = (unsigned)(uintptr_t)values[i];
        } else if (options[i] == CU_JIT_INFO_LOG_BUFFER) {
            information.errors = values[i];
        } else if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) {
            information.capacity = (unsigned)(uintptr_t)values[i];
        }
    }
    jit_logs_report(&information, CUDA_SUCCESS);
    return jit_logs_report(logs, CUDA_SUCCESS);
}

CUresult jit_logs_report(const struct jit_logs *logs, CUresult result) {
    if (logs->errors != NULL) {
        snprintf(logs->errors, logs->capacity, "%s",
                 result == CUDA_ERROR_INVALID_PTX ? "ptxas fatal : a declaration is malformed\n"
                                                  : "");
    }
    return result;
}

// A thread gets them in eights, and each quarter of a multiprocessor holds whole warps.
unsigned threads_by_registers(CUfunction function) {
    return BLOCK_REGISTERS / align_up(function->registers, 8) / (4 * WARP_SIZE) * (4 * WARP_SIZE);
}

static unsigned ptx_count;

CUresult take_ptx(const char *image) {
    if (image_input_type(image) != CU_JIT_INPUT_PTX) {
        return CUDA_SUCCESS;
    }
    // PTX 8 came with CUDA 12, and PTX 9 with CUDA 13.
    const char *version = strstr(image, ".version");
    REQUIRE(version == NULL || strtol(version + strlen(".version"), NULL, 10) + 4 <=
                                   simulator.configuration.driver_version / 1000,
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    const char *path = simulator.configuration.ptx_file;
    if (path == NULL || path[0] == '\0') {
        return CUDA_SUCCESS;
    }
    FILE *file = fopen(path, "ae");
    REQUIRE(file != NULL, CUDA_ERROR_OPERATING_SYSTEM);
    fputs(image, file);
    ptx_count++;
    return fclose(file) == 0 ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

static void destroy_function(struct object *object) {
    CUfunction function = (CUfunction)object;
    if (function->owns_host_code) {
        executor_module_unload(function->host_code);
    }
    object_remove(object);
    free(function->name);
    free(function);
}

static void destroy_module(struct object *object) {
    CUmodule module = (CUmodule)object;
    LIST_FOR_EACH(link, &module->functions) {
        destroy_function(&CONTAINER_OF(link, struct CUfunc_st, link)->object);
    }
    LIST_FOR_EACH(link, &module->variables) {
        struct variable *variable = CONTAINER_OF(link, struct variable, link);
        variable->allocation->object.destroy(&variable->allocation->object);
        free(variable);
    }
    object_remove(object);
    free(module);
}

// The NVRTC stand-in declares variables after the kernels whose code they belong to.
static void show_to_host_code(CUmodule module, const struct variable *variable) {
    char symbol[128];
    snprintf(symbol, sizeof symbol, VARIABLE_SETTER "%s" YOKE_PLAIN_SUFFIX, variable->name);
    CUfunction last = CONTAINER_OF(module->functions.previous, struct CUfunc_st, link);
    struct executor_launch launch = {
        .kernel = executor_module_find(last->host_code, symbol),
        .values = (void *[]){&variable->allocation->range.start, NULL},
        .frame.width = 1,
        .group_size = {1, 1, 1},
        .group_count = {1, 1, 1},
    };
    if (launch.kernel != NULL) {
        executor_run(NULL, &launch, 0, 1);
    }
}

static CUresult add_variable(CUmodule module, const struct symbol *symbol) {
    struct variable *variable = calloc(1, sizeof *variable + symbol->name_size + 1);
    REQUIRE(variable != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    CUresult result = memory_allocate(MEMORY_GLOBAL, symbol->variable_size, &variable->allocation);
    if (result != CUDA_SUCCESS) {
        free(variable);
        return result;
    }
    memset(arena_backdoor(variable->allocation->range.start), 0, symbol->variable_size);
    memcpy(variable->name, symbol->name, symbol->name_size);
    list_append(&module->variables, &variable->link);
    if (symbol->host_code != NULL && symbol->host_code == module->last_host_image) {
        show_to_host_code(module, variable);
    }
    return CUDA_SUCCESS;
}

// The kernels of one host image come in a row, and the first of them loads it.
static CUresult attach_host_code(CUmodule module, CUfunction function, const void *code) {
    if (code == module->last_host_image) {
        function->host_code =
            CONTAINER_OF(module->functions.previous, struct CUfunc_st, link)->host_code;
    } else {
        ur_result_t result =
            executor_module_load(code, executor_binary_size(code), &function->host_code);
        REQUIRE(result != UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
        REQUIRE(result == UR_RESULT_SUCCESS, CUDA_ERROR_INVALID_IMAGE);
        function->owns_host_code = true;
        module->last_host_image = code;
    }
    function->kernel = executor_module_find(function->host_code, function->name);
    return function->kernel != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

static CUresult add_function(CUmodule module, const struct symbol *symbol) {
    size_t shared_bytes = (size_t)simulator.configuration.shared_bytes;
    REQUIRE(symbol->static_shared_bytes <= shared_bytes, CUDA_ERROR_INVALID_PTX);
    size_t table_size = symbol->parameter_count * sizeof(struct parameter);
    CUfunction function = calloc(1, sizeof *function + table_size);
    char *name = strndup(symbol->name, symbol->name_size);
    if (function == NULL || name == NULL ||
        !object_add(&function->object, OBJECT_FUNCTION, current_context, destroy_function)) {
        free(function);
        free(name);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    function->name = name;
    function->registers = symbol->registers > 0 ? symbol->registers : USUAL_REGISTERS;
    function->max_threads =
        size_min(symbol->max_threads > 0 ? symbol->max_threads : MAX_THREADS_PER_BLOCK,
                 threads_by_registers(function));
    function->static_shared_bytes = symbol->static_shared_bytes;
    function->max_dynamic_shared_bytes = shared_bytes - symbol->static_shared_bytes;
    function->parameter_count = symbol->parameter_count;
    memcpy(function->parameters, symbol->parameters, table_size);
    for (uint32_t i = 0; i < symbol->parameter_count; i++) {
        function->parameter_bytes = size_max(
            function->parameter_bytes, symbol->parameters[i].offset + symbol->parameters[i].size);
    }
    CUresult result = symbol->host_code != NULL
                          ? attach_host_code(module, function, symbol->host_code)
                          : CUDA_SUCCESS;
    function->ptx_count = ptx_count;
    list_append(&module->functions, &function->link);
    module->function_count++;
    REQUIRE(function->parameter_bytes <= SIMULATOR_MAX_PARAMETER_BYTES, CUDA_ERROR_INVALID_IMAGE);
    return result;
}

static CUresult add_symbol(void *module, const struct symbol *symbol) {
    return symbol->variable_size > 0 ? add_variable(module, symbol) : add_function(module, symbol);
}

static CUresult load(CUmodule *loaded, const void *image) {
    REQUIRE(loaded != NULL && image != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(take_ptx(image));
    CUmodule module = calloc(1, sizeof *module);
    if (module == NULL ||
        !object_add(&module->object, OBJECT_MODULE, current_context, destroy_module)) {
        free(module);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    list_init(&module->functions);
    list_init(&module->variables);
    CUresult result = image_read(image, add_symbol, module);
    if (result == CUDA_SUCCESS) {
        *loaded = module;
    } else {
        destroy_module(&module->object);
    }
    return result;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER(cuModuleLoadData, NEEDS_CONTEXT);
    return load(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, int *options,
                            void **values) {
    ENTER(cuModuleLoadDataEx, NEEDS_CONTEXT);
    struct jit_logs logs;
    TRY(jit_logs_init(&logs, count, options, values));
    context_wait(current_context);
    return jit_logs_report(&logs, load(module, image));
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER(cuModuleUnload, NEEDS_CONTEXT);
    TRY(object_check(module, OBJECT_MODULE));
    context_wait(module->object.context);
    TRY(object_check(module, OBJECT_MODULE));
    destroy_module(&module->object);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule module, const char *name) {
    ENTER(cuModuleGetFunction, NEEDS_CONTEXT);
    REQUIRE(found != NULL && name != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(module, OBJECT_MODULE));
    LIST_FOR_EACH(link, &module->functions) {
        CUfunction function = CONTAINER_OF(link, struct CUfunc_st, link);
        if (strcmp(function->name, name) == 0) {
            *found = function;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
    ENTER(cuModuleGetFunctionCount, NEEDS_INIT);
    REQUIRE(count != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(module, OBJECT_MODULE));
    *count = module->function_count;
    return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned capacity, CUmodule module) {
    ENTER(cuModuleEnumerateFunctions, NEEDS_INIT);
    REQUIRE(functions != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(module, OBJECT_MODULE));
    struct list *link = module->functions.next;
    for (size_t i = 0; i < size_min(capacity, module->function_count); i++, link = link->next) {
        functions[i] = CONTAINER_OF(link, struct CUfunc_st, link);
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                              const char *name) {
    ENTER(cuModuleGetGlobal_v2, NEEDS_CONTEXT);
    REQUIRE(name != NULL && (address != NULL || size != NULL), CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(module, OBJECT_MODULE));
    LIST_FOR_EACH(link, &module->variables) {
        const struct variable *variable = CONTAINER_OF(link, struct variable, link);
        if (strcmp(variable->name, name) != 0) {
            continue;
        }
        if (address != NULL) {
            *address = variable->allocation->range.start;
        }
        if (size != NULL) {
            *size = variable->allocation->range.size;
        }
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
    ENTER(cuFuncGetName, NEEDS_INIT);
    REQUIRE(name != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(function, OBJECT_FUNCTION));
    *name = function->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    ENTER(cuFuncGetParamInfo, NEEDS_INIT);
    TRY(object_check(function, OBJECT_FUNCTION));
    REQUIRE(offset != NULL && index < function->parameter_count, CUDA_ERROR_INVALID_VALUE);
    *offset = function->parameters[index].offset;
    if (size != NULL) {
        *size = function->parameters[index].size;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, int attribute, CUfunction function) {
    ENTER(cuFuncGetAttribute, NEEDS_INIT);
    TRY(object_check(function, OBJECT_FUNCTION));
    const size_t answers[][2] = {
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function->max_threads},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function->static_shared_bytes},
        {CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 0},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 0},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, function->registers},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function->max_dynamic_shared_bytes},
        {CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, function->allows_large_clusters},
    };
    for (size_t i = 0; i < COUNT_OF(answers) && value != NULL; i++) {
        if (answers[i][0] == (size_t)attribute) {
            *value = (int)answers[i][1];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncSetAttribute(CUfunction function, int attribute, int value) {
    ENTER(cuFuncSetAttribute, NEEDS_INIT);
    TRY(object_check(function, OBJECT_FUNCTION));
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
        function->allows_large_clusters = value != 0;
        return CUDA_SUCCESS;
    }
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
                range_fits(function->static_shared_bytes, (size_t)value,
                           (size_t)simulator.configuration.shared_optin_bytes),
            CUDA_ERROR_INVALID_VALUE);
    function->max_dynamic_shared_bytes = (size_t)value;
    return CUDA_SUCCESS;
}
