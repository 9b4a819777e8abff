// Portable source, through the vendor's run-time compiler.
#include "adapters/stream/binding.h"
#include "util/error.h"
#include "util/mutex.h"
#include "util/process.h"

#include <dlfcn.h>
#include <stdlib.h>

#define PRELUDE_NAME "yoke_prelude.h"

struct compiler_calls compiler;

static atomic_bool is_torn_down;

static void note_teardown(void) {
    is_torn_down = true;
}

// The compiler makes static objects as it loads and as it works, and crashes once exit has
// destroyed them. Exit handlers run last first, so this one precedes all that it has registered so
// far.
static ur_result_t precede_teardown(void) {
    return atexit(note_teardown) == 0 ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

static ur_result_t load_compiler(void) {
    TRY(binding_compiler_open());
    return precede_teardown();
}

// The library is large and often absent, so it is opened only when source is to be compiled.
static ur_result_t open_compiler(const struct backend_device *device,
                                 struct compiler_target *target) {
    static struct mutex lock;
    static bool is_open;
    if (is_torn_down) {
        return fail(UR_RESULT_ERROR_UNINITIALIZED,
                    "%s's compiler has shut down, since the process is exiting",
                    binding.driver_name);
    }
    mutex_lock(&lock);
    ur_result_t result = is_open ? UR_RESULT_SUCCESS : load_compiler();
    is_open = result == UR_RESULT_SUCCESS;
    mutex_unlock(&lock);
    if (result == UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, "%s", error_last()->message);
    }
    TRY(result);
    *target = (struct compiler_target){0};
    return binding_compiler_target(device, target);
}

static ur_result_t compiler_result(int status) {
    if (status == COMPILER_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = status == COMPILER_OUT_OF_MEMORY ? UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                                          : UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE;
    return fail_vendor(result, status, "compiling source: %s's compiler gave %s (%d)",
                       binding.driver_name, compiler.error_name(status), status);
}

ur_result_t backend_compiler_identity(struct backend_device *device, struct text *identity) {
    struct compiler_target target;
    int major = 0;
    int minor = 0;
    TRY(open_compiler(device, &target));
    TRY(compiler_result(compiler.version(&major, &minor)));
    // Version numbers miss patch releases, and hiprtc's is the same in all of ROCm 6.
    Dl_info library = {0};
    dladdr((void *)compiler.create, &library);
    char *file = library.dli_fname != NULL ? realpath(library.dli_fname, NULL) : NULL;
    process_add_identity(identity, file != NULL ? file : "");
    process_add_variables(identity, (const char *[]){"HIPRTC_", "AMD_COMGR_DRIVER_OPTIONS", NULL});
    text_format(identity, "%s %s %d.%d %s %s\n%s", binding.driver_name,
                device->profile.driver_version, major, minor, target.option,
                target.own_option != NULL ? target.own_option : "", binding.prelude());
    free(file);
    return identity->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

static void append_log(struct compiler_program *program, struct text *log) {
    size_t size = 0;
    if (compiler.log_size(program, &size) != COMPILER_SUCCESS) {
        return;
    }
    // NVRTC counts a final zero, and hiprtc does not.
    char *words = calloc(size + 1, 1);
    if (words != NULL && compiler.log(program, words) == COMPILER_SUCCESS) {
        text_add(log, words);
    }
    free(words);
}

static ur_result_t compile(struct compiler_program *program, const struct compiler_target *target,
                           const char *const *options, struct text *binary, struct text *log) {
    SCOPED_ARRAY struct command_line arguments = {0};
    command_line_add(&arguments, (const char *[]){target->option, target->own_option, NULL});
    command_line_add(&arguments, options);
    if (arguments.failed) {
        return fail_out_of_memory();
    }
    int status = compiler.compile(program, (int)arguments.count, arguments.items);
    append_log(program, log);
    TRY(compiler_result(status));

    size_t size = 0;
    TRY(compiler_result(target->code_size(program, &size)));
    char *code = text_extend(binary, size);
    return code != NULL ? compiler_result(target->code(program, code)) : fail_out_of_memory();
}

static ur_result_t create_program(const char *source, struct compiler_program **program) {
    const char *header = binding.prelude();
    const char *header_name = PRELUDE_NAME;
    SCOPED_TEXT(whole);
    text_format(&whole, "#include \"" PRELUDE_NAME "\"\n#line 1\n%s", source);
    return whole.failed ? fail_out_of_memory()
                        : compiler_result(compiler.create(program, whole.data, "source", 1, &header,
                                                          &header_name));
}

ur_result_t backend_compile(struct backend_context *context, struct backend_device *device,
                            const char *source, const char *const *options, struct text *binary,
                            struct text *log) {
    (void)context;
    struct compiler_target target;
    struct compiler_program *program = NULL;
    TRY(open_compiler(device, &target));
    TRY(create_program(source, &program));
    ur_result_t result = compile(program, &target, options, binary, log);
    compiler.destroy(&program);
    TRY(precede_teardown());
    return result;
}
