// Builds SPIR-V and binaries, and links them.
#include "adapters/opencl/module.h"

#include "adapters/opencl/binary.h"

#include <stdlib.h>
#include <string.h>

void opencl_append_log(cl_program program, const struct backend_device *device, struct text *log) {
    char *words = NULL;
    if (CL_FETCH_STRING(&words, clGetProgramBuildInfo, program, device->id, CL_PROGRAM_BUILD_LOG) ==
        UR_RESULT_SUCCESS) {
        text_add(log, words + strspn(words, "\n"));
    }
    free(words);
}

static ur_result_t load_binary(const struct backend_module *module, const struct binary *binary,
                               cl_program *program) {
    TRY(backend_check_binary(module->device, binary));
    cl_int status = CL_SUCCESS;
    cl_context context = module->context->handle;
    struct binary contents = opencl_binary_contents(binary);
    const unsigned char *bytes = contents.bytes;
    *program = binary_is_spirv(binary)
                   ? clCreateProgramWithIL(context, bytes, contents.size, &status)
                   : clCreateProgramWithBinary(context, 1, &module->device->id, &contents.size,
                                               &bytes, NULL, &status);
    ur_result_t result = opencl_check(status, "creating the program");
    return status == CL_INVALID_VALUE || status == CL_INVALID_BINARY
               ? opencl_explain(UR_RESULT_ERROR_INVALID_BINARY, "the code is not for %s",
                                module->device->name)
               : result;
}

static ur_result_t build(struct backend_module *module, const struct module_request *request,
                         cl_program program, struct text *log) {
    // A sealed binary has been built, and its options may be those of portable source.
    const char *options = module->is_sealed ? "" : request->options;
    cl_int status = clBuildProgram(program, 1, &module->device->id, options, NULL, NULL);
    opencl_append_log(program, module->device, log);
    ur_result_t result = opencl_check(status, "clBuildProgram");
    if (status == CL_BUILD_PROGRAM_FAILURE && !binary_is_spirv(request->binaries)) {
        return opencl_explain(UR_RESULT_ERROR_INVALID_BINARY, "the binary does not load on %s",
                              module->device->name);
    }
    TRY(result);
    clRetainProgram(program);
    module->program = program;
    return UR_RESULT_SUCCESS;
}

static ur_result_t compile_and_link(struct backend_module *module,
                                    const struct module_request *request,
                                    const cl_program *programs, struct text *log) {
    const cl_device_id *device = &module->device->id;
    for (uint32_t i = 0; i < request->binary_count; i++) {
        if (binary_is_spirv(&request->binaries[i])) {
            cl_int status = clCompileProgram(programs[i], 1, device, request->binary_options[i], 0,
                                             NULL, NULL, NULL, NULL);
            opencl_append_log(programs[i], module->device, log);
            TRY(opencl_check(status, "clCompileProgram"));
        }
    }
    cl_int status = CL_SUCCESS;
    // A link that fails may still give a program, which has the log.
    module->program = clLinkProgram(module->context->handle, 1, device, "", request->binary_count,
                                    programs, NULL, NULL, &status);
    if (module->program) {
        opencl_append_log(module->program, module->device, log);
    }
    ur_result_t result = opencl_check(status, "clLinkProgram");
    return status == CL_INVALID_OPERATION
               ? opencl_explain(UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
                                "%s links only SPIR-V and compiled objects", module->device->name)
               : result;
}

static ur_result_t make_program(struct backend_module *module, const struct module_request *request,
                                cl_program *programs, struct text *log) {
    for (uint32_t i = 0; i < request->binary_count; i++) {
        TRY(load_binary(module, &request->binaries[i], &programs[i]));
    }
    return request->binary_count == 1 ? build(module, request, programs[0], log)
                                      : compile_and_link(module, request, programs, log);
}

ur_result_t backend_module_create(struct backend_context *context, struct backend_device *device,
                                  const struct module_request *request,
                                  struct backend_module **module, struct text *log) {
    TRY(opencl_context_open(context));
    struct backend_module *made = calloc(1, sizeof(*made));
    cl_program *programs = calloc(request->binary_count, sizeof(*programs));
    if (!made || !programs) {
        free(made);
        free(programs);
        return fail_out_of_memory();
    }
    made->context = context;
    made->device = device;
    made->is_sealed = opencl_binary_is_sealed(request->binaries);
    ur_result_t result = make_program(made, request, programs, log);
    for (uint32_t i = 0; i < request->binary_count && programs[i]; i++) {
        clReleaseProgram(programs[i]);
    }
    free(programs);
    if (result != UR_RESULT_SUCCESS) {
        backend_module_destroy(made);
        return result;
    }
    *module = made;
    return UR_RESULT_SUCCESS;
}

void backend_module_destroy(struct backend_module *module) {
    if (module->program) {
        clReleaseProgram(module->program);
    }
    free(module);
}

ur_result_t backend_module_binary(struct backend_module *module, struct text *binary) {
    return module->is_sealed ? opencl_binary_seal(module->program, module->device, binary)
                             : opencl_binary_export(module->program, module->device, binary);
}

ur_result_t backend_module_symbols(struct backend_module *module, struct text *symbols) {
    char *names = NULL;
    TRY(CL_FETCH_STRING(&names, clGetProgramInfo, module->program, CL_PROGRAM_KERNEL_NAMES));
    if (names[0]) {
        text_format(symbols, "%s;", names);
    }
    free(names);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_module_global(struct backend_module *module, const char *symbol, void **address,
                                  size_t *size) {
    const struct backend_device *device = module->device;
    if (!device->facts.has_global_variables) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "the driver of %s cannot find a program's variables", device->name);
    }
    cl_int status =
        device->platform->call.find_variable(device->id, module->program, symbol, size, address);
    ur_result_t result = opencl_check(status, "clGetDeviceGlobalVariablePointerINTEL");
    return status == CL_INVALID_ARG_VALUE || status == CL_INVALID_VALUE
               ? opencl_explain(UR_RESULT_ERROR_INVALID_VALUE, "the program has no variable %s",
                                symbol)
               : result;
}
