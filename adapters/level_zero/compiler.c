// Portable source becomes SPIR-V by way of two programs: clang, then llvm-spirv.
#include "adapters/level_zero/device.h"
#include "adapters/prelude/prelude.h"
#include "adapters/prelude/rewrite.h"
#include "util/process.h"
#include "util/spirv_tools.h"

#include <string.h>

static ur_result_t find_tools(const struct backend_device *device, struct spirv_tools *tools) {
    if (device->module.spirvVersionSupported == 0) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, "the driver of %s takes no SPIR-V",
                    device->properties.name);
    }
    return spirv_tools_init(tools)
               ? UR_RESULT_SUCCESS
               : fail(
                     UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                     "portable source on Level Zero needs clang and llvm-spirv of one LLVM version "
                     "on PATH; install packages clang-N and llvm-spirv-N, where N is %d or later",
                     SPIRV_TOOLS_OLDEST_LLVM);
}

// Clang's target has every extension unless it is told otherwise.
static const char *extension_option(const struct backend_device *device) {
    return device->module.flags & ZE_DEVICE_MODULE_FLAG_FP64 ? "-cl-ext=+cl_khr_fp64"
                                                             : "-cl-ext=-cl_khr_fp64";
}

static const char *const clang_options[] = {
    "-x",
    "cl",
    "-cl-std=CL1.2",
    "-target",
    "spir64",
    "-emit-llvm",
    "-c",
    "-o",
    "-",
    // The driver optimises. LLVM's passes would only add forms that the translator may not know.
    "-O2",
    "-Xclang",
    "-disable-llvm-passes",
    "-fno-color-diagnostics",
    NULL,
};

ur_result_t backend_compiler_identity(struct backend_device *device, struct text *identity) {
    __attribute__((cleanup(spirv_tools_deinit))) struct spirv_tools tools = {0};
    TRY(find_tools(device, &tools));
    process_add_identity(identity, text_string(&tools.clang));
    process_add_identity(identity, text_string(&tools.translator));
    process_add_variables(
        identity, (const char *[]){"CPATH=", "C_INCLUDE_PATH=", "CCC_OVERRIDE_OPTIONS=", NULL});
    for (size_t i = 0; clang_options[i]; i++) {
        text_format(identity, "%s ", clang_options[i]);
    }
    text_format(identity, "%s\n%s", extension_option(device), prelude_spirv());
    return identity->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

static ur_result_t run(const char *const *arguments, const struct text *input, struct text *output,
                       struct text *log) {
    if (input->failed) {
        return fail_out_of_memory();
    }
    size_t log_start = log->size;
    int status = process_run(arguments, input, output, log);
    if (status < 0) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, "cannot start %s: %s", arguments[0],
                    strerror(-status));
    }
    if (status > 0 || (output->size == 0 && !output->failed)) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "%s ended with status %d: %s",
                    arguments[0], status, text_string(log) + log_start);
    }
    return output->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

static ur_result_t run_clang(const struct backend_device *device, const char *clang,
                             const char *source, const char *const *options, struct text *bitcode,
                             struct text *log) {
    SCOPED_ARRAY struct command_line arguments = {0};
    ARRAY_PUSH(&arguments, clang);
    command_line_add(&arguments, clang_options);
    SCOPED_TEXT(words);
    for (size_t i = 0; options[i]; i++) {
        if (strncmp(options[i], "-D", 2) == 0) {
            rewrite_for_opencl_c(options[i], &words);
        } else {
            text_add(&words, options[i]);
        }
        text_append(&words, "", 1);
    }
    command_line_add_words(&arguments, &words);
    command_line_add(&arguments, (const char *[]){"-Xclang", extension_option(device), "-", NULL});

    SCOPED_TEXT(input);
    text_add(&input, prelude_spirv());
    rewrite_all_for_opencl_c(source, options, &input);
    return arguments.failed ? fail_out_of_memory() : run(arguments.items, &input, bitcode, log);
}

ur_result_t backend_compile(struct backend_context *context, struct backend_device *device,
                            const char *source, const char *const *options, struct text *binary,
                            struct text *log) {
    (void)context;
    __attribute__((cleanup(spirv_tools_deinit))) struct spirv_tools tools = {0};
    TRY(find_tools(device, &tools));
    SCOPED_TEXT(bitcode);
    TRY(run_clang(device, text_string(&tools.clang), source, options, &bitcode, log));
    const char *const arguments[] = {text_string(&tools.translator),
                                     // The lowest version that has all that the prelude needs,
                                     // so that every driver takes it.
                                     "--spirv-max-version=1.1",
                                     // For the parameters' sizes; see frame.h.
                                     "--preserve-ocl-kernel-arg-type-metadata-through-string", "-o",
                                     "-", "-", NULL};
    return run(arguments, &bitcode, binary, log);
}
