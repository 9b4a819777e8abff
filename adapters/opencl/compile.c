// Compiles portable source with the driver's OpenCL C compiler. The result is the driver's binary,
// so a warm start runs no front end.
#include "adapters/opencl/binary.h"
#include "adapters/opencl/module.h"
#include "adapters/opencl/source_log.h"
#include "adapters/prelude/prelude.h"
#include "adapters/prelude/rewrite.h"
#include "util/kernel_cache.h"
#include "util/numbers.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

// Division and square root are then as exact as on the other targets. The names of the parameters'
// types stay in the binary, for their sizes (see frame.h).
static const char *base_options(const struct backend_device *device) {
    return opencl_device_number(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                   CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
               ? "-cl-std=CL1.2 -cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt"
               : "-cl-std=CL1.2 -cl-kernel-arg-info";
}

// With these, a driver's compiler gets more options or another target.
static const char *const compiler_variables[] = {
    "POCL_EXTRA_BUILD_FLAGS=",
    "POCL_LLVM_CPU_NAME=",
    "POCL_KERNELLIB_NAME=",
    "CL_CONFIG_",
    "IGC_",
    "InjectApiBuildOptions=",
    "InjectInternalBuildOptions=",
    "AMD_OCL_",
    NULL,
};

static ur_result_t identify_driver(const struct backend_device *device, struct text *identity) {
    if (!opencl_device_number(device, CL_DEVICE_COMPILER_AVAILABLE)) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "the OpenCL driver of %s has no compiler; install its vendor's full runtime",
                    device->name);
    }
    static const cl_device_info versions[] = {CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        char *version = NULL;
        TRY(opencl_device_string(device, versions[i], &version));
        text_format(identity, "%s\n", version);
        free(version);
    }
    text_format(identity, "%s\n%s\n%s\n%s\n", device->platform->version, device->name,
                device->extensions, base_options(device));
    process_add_variables(identity, compiler_variables);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_compiler_identity(struct backend_device *device, struct text *identity) {
    TRY(identify_driver(device, identity));
    text_add(identity, prelude_opencl());
    return identity->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

static ur_result_t compile(struct backend_context *context, struct backend_device *device,
                           const char *source, const char *options, struct text *binary,
                           struct text *log) {
    TRY(opencl_context_open(context));
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context->handle, 1, &source, NULL, &status);
    TRY(opencl_check(status, "clCreateProgramWithSource"));
    status = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    SCOPED_TEXT(raw_log);
    opencl_append_log(program, device, &raw_log);
    opencl_relocate_log(text_string(&raw_log), source, log);
    // NVIDIA reports a call to an undefined function as an invalid binary.
    ur_result_t result = opencl_check(
        status == CL_INVALID_BINARY ? CL_BUILD_PROGRAM_FAILURE : status, "clBuildProgram");
    if (result == UR_RESULT_SUCCESS) {
        result = opencl_binary_seal(program, device, binary);
    }
    clReleaseProgram(program);
    return result;
}

// OpenCL has no -U, and each driver splits its options in its own way, so macros go in the source.
// As with a C compiler, a definition ends at the end of its line.
static ur_result_t add_option(const char *option, struct text *source, struct text *flags) {
    const char *value = option + 2;
    int length = (int)strcspn(value, "\r\n");
    int name_length = (int)strcspn(value, "=\r\n");
    if (option[1] == 'U') {
        text_format(source, "#undef %.*s\n\n", length, value);
    } else if (option[1] == 'D' && name_length == length) {
        text_format(source, "#define %.*s 1\n\n", length, value);
    } else if (option[1] == 'D') {
        text_format(source, "#define %.*s %.*s\n\n", name_length, value, length - name_length - 1,
                    value + name_length + 1);
    } else if (strchr(value, '"')) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                    "OpenCL's options cannot name the folder %s, which has a double quote", value);
    } else {
        const char *quote = strpbrk(value, " \t'\\") ? "\"" : "";
        text_format(flags, " -I %s%s%s", quote, value, quote);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_compile(struct backend_context *context, struct backend_device *device,
                            const char *source, const char *const *options, struct text *binary,
                            struct text *log) {
    SCOPED_TEXT(macros);
    SCOPED_TEXT(whole);
    SCOPED_TEXT(flags);
    text_add(&flags, base_options(device));
    for (size_t i = 0; options[i]; i++) {
        TRY(add_option(options[i], &macros, &flags));
    }
    rewrite_for_opencl_c(text_string(&macros), &whole);
    text_add(&whole, prelude_opencl());
    rewrite_all_for_opencl_c(source, options, &whole);
    return whole.failed || macros.failed || flags.failed
               ? fail_out_of_memory()
               : compile(context, device, whole.data, flags.data, binary, log);
}

static ur_result_t build_own(struct backend_context *context, struct backend_device *device,
                             const char *source, struct backend_module **module, struct text *log) {
    SCOPED_TEXT(key);
    SCOPED_TEXT(binary);
    TRY(identify_driver(device, &key));
    text_add(&key, source);
    if (key.failed) {
        return fail_out_of_memory();
    }
    if (!kernel_cache_load(&key, &binary)) {
        TRY(compile(context, device, source, base_options(device), &binary, log));
        kernel_cache_store(&key, &binary);
    }
    struct module_request request = {
        .binaries = &(struct binary){binary.data, binary.size}, .binary_count = 1, .options = ""};
    return backend_module_create(context, device, &request, module, log);
}

ur_result_t opencl_build_own(struct backend_context *context, struct backend_device *device,
                             const char *source, struct backend_module **module) {
    SCOPED_TEXT(log);
    ur_result_t result = build_own(context, device, source, module, &log);
    return result == UR_RESULT_SUCCESS
               ? result
               : opencl_explain(result, "the adapter's own kernels did not build (%.400s)",
                                text_string(&log));
}
