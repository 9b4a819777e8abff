// Portable source to a binary, through the system's C compiler.
#include "adapters/host/executor/binary.h"
#include "adapters/host/executor/cpu_info.h"
#include "adapters/host/executor/executor.h"
#include "adapters/prelude/phases.h"
#include "adapters/prelude/prelude.h"
#include "adapters/prelude/rewrite.h"
#include "util/address_sanitizer.h"
#include "util/error.h"
#include "util/file.h"
#include "util/log.h"
#include "util/process.h"
#include "util/settings.h"
#include "util/span.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const flags[] = {
    "-std=c11",
    "-O3",
#if defined(__x86_64__)
    "-march=native",
#else
    "-mcpu=native",
#endif
    // No device has errno or floating-point traps, and keeping them stops vectorisation.
    "-fno-math-errno",
    "-fno-trapping-math",
    "-ffp-contract=fast",
    // By default gcc gives up on a loop over more than four or five arrays that might overlap.
    "--param=vect-max-version-for-alias-checks=64",
    // A frame that is larger than the stack must meet the guard page, not step over it.
    "-fstack-clash-protection",
    // On AArch64 gcc would take the guard to have 64 KiB, and a page may have 4.
    "--param=stack-clash-protection-guard-size=12",
    "-fsigned-char",
    "-Werror=implicit-function-declaration",
    "-fPIC",
    "-fvisibility=hidden",
    "-shared",
    "-Wl,-z,defs",
    "-pipe",
    NULL,
};

// These follow the others, and so overrule them. The sanitizer's library is the program's,
// whichever compiler that came from, so the compiler must not add its own.
static const char *const *debugging_flags(void) {
    static const char *const all[] = {
        "-fsanitize=address", "-nodefaultlibs", "-Wl,-z,undefs", "-O0", "-g", NULL};
    return !setting_boolean(SETTING_YOKE_DEBUG) ? &all[5]
           : __asan_poison_memory_region        ? &all[0]
                                                : &all[3];
}

// The search is done here, and not left to exec, because the file is the compiler's identity.
// Appends its path, and any words that follow it in the setting, each with a zero byte after it.
static ur_result_t find_compiler(struct text *words) {
    const char *setting = setting_text(SETTING_YOKE_HOST_CC);
    struct span rest = {setting, 0};
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s", setting);
    int cause = process_find(name, words);
    // A path may have spaces, so the whole is tried first.
    if (cause != 0 && cause != ENOMEM) {
        rest = span_of(setting);
        struct span first = span_take(&rest, " \t");
        snprintf(name, sizeof name, "%.*s", SPAN_FORMAT(first));
        cause = process_find(name, words);
    }
    if (cause != 0 && cause != ENOMEM) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "the C compiler '%s' was not found; install the packages gcc and libc6-dev, or "
                    "name gcc or clang in YOKE_HOST_CC",
                    setting);
    }
    text_append(words, "", 1);
    while (rest.length > 0) {
        struct span word = span_take(&rest, " \t");
        text_append(words, word.start, word.length);
        text_append(words, "", 1);
    }
    return words->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t executor_compiler_identity(struct text *identity) {
    SCOPED_TEXT(compiler);
    TRY(find_compiler(&compiler));
    process_add_identity(identity, compiler.data);
    text_format(identity, "%s\n", setting_text(SETTING_YOKE_HOST_CC));
    // A wrapper such as ccache finds the real compiler on PATH.
    process_add_variables(
        identity,
        (const char *[]){"PATH=", "CPATH=", "C_INCLUDE_PATH=", "COMPILER_PATH=", "GCC_EXEC_PREFIX=",
                         "CCC_OVERRIDE_OPTIONS=", "NIX_CFLAGS_COMPILE", NULL});
    text_format(identity, "%s\n", cpu_info_signature());
    for (size_t i = 0; flags[i]; i++) {
        text_format(identity, "%s\n", flags[i]);
    }
    for (const char *const *flag = debugging_flags(); *flag; flag++) {
        text_format(identity, "%s\n", *flag);
    }
    text_add(identity, prelude_host());
    return identity->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

// `step` is the arguments that say what to make of the input. `printed` may be `log`.
static ur_result_t run_compiler(const struct text *words, const char *const *options,
                                const char *const *step, const struct text *input,
                                struct text *printed, struct text *log) {
    SCOPED_ARRAY struct command_line arguments = {0};
    const char *compiler = words->data;
    command_line_add_words(&arguments, words);
    command_line_add(&arguments, flags);
    command_line_add(&arguments, debugging_flags());
    command_line_add(&arguments, options);
    command_line_add(&arguments, step);
    int status = input->failed || arguments.failed
                     ? -ENOMEM
                     : process_run(arguments.items, input, printed, log);
    if (status == -ENOMEM) {
        return fail_out_of_memory();
    }
    if (status < 0) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, "cannot run %s: %s", compiler,
                    strerror(-status));
    }
    if (status > 0) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "%s ended with status %d:\n%s", compiler,
                    status, text_string(log));
    }
    return UR_RESULT_SUCCESS;
}

// Most sources need no second run of the compiler.
static bool may_measure_arrays(const char *source, const char *const *options) {
    return strstr(source, "include") ||
           (strstr(source, "YOKE_LOCAL_ARRAY") && (*options || strstr(source, "sizeof")));
}

static ur_result_t link_to(const char *output, const struct text *compiler, const char *language,
                           const struct text *input, const char *const *options, struct text *log) {
    const char *const step[] = {"-o", output, "-x", language, "-", "-lm", "-lc", "-lgcc", NULL};
    return run_compiler(compiler, options, step, input, log, log);
}

static ur_result_t compile_to(const char *output, const struct text *compiler, const char *source,
                              const char *const *options, struct text *log) {
    SCOPED_TEXT(input);
    text_add(&input, prelude_host());
    text_add(&input, source);
    // A debugger should see the kernel as it is written.
    bool may_have_phases =
        !*debugging_flags() && (strstr(source, "yoke_group_barrier") || strstr(source, "include"));
    if (!may_have_phases && !may_measure_arrays(source, options)) {
        return link_to(output, compiler, "c", &input, options, log);
    }
    SCOPED_TEXT(expanded);
    const char *const step[] = {"-E", "-w", "-x", "c", "-", NULL};
    TRY(run_compiler(compiler, options, step, &input, &expanded, log));
    text_deinit(&input);
    rewrite_for_host(text_string(&expanded), &input);
    input.failed |= expanded.failed;

    static const char *const no_options[] = {NULL};
    SCOPED_TEXT(phases);
    if (may_have_phases && !input.failed && rewrite_into_phases(text_string(&input), &phases)) {
        SCOPED_TEXT(own_log);
        const struct error earlier = *error_last();
        if (link_to(output, compiler, "cpp-output", &phases, no_options, &own_log) ==
            UR_RESULT_SUCCESS) {
            text_add(log, text_string(&own_log));
            return UR_RESULT_SUCCESS;
        }
        log_info("the kernels cannot run in phases, and get fibres: %s", error_last()->message);
        *error_last() = earlier;
    }
    return link_to(output, compiler, "cpp-output", &input, no_options, log);
}

static ur_result_t read_binary(const char *path, const struct text *log, struct text *binary) {
    SCOPED_TEXT(object);
    if (!file_read_path(path, &object)) {
        return errno == ENOMEM ? fail_out_of_memory()
                               : fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                                      "cannot read the compiler's output %s: %s\n%s", path,
                                      strerror(errno), text_string(log));
    }
    executor_binary_append(binary, &object);
    return binary->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t executor_compile(const char *source, const char *const *options, struct text *binary,
                             struct text *log) {
    SCOPED_TEXT(compiler);
    TRY(find_compiler(&compiler));

    // A linker needs a real file to write to.
    const char *parent = secure_getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char folder[PATH_MAX];
    snprintf(folder, sizeof(folder), "%s/yoke-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "cannot make a folder for the compiler in %s: %s; set TMPDIR", parent,
                    strerror(errno));
    }
    char output[PATH_MAX + sizeof("/kernels.so")];
    snprintf(output, sizeof(output), "%s/kernels.so", folder);

    ur_result_t result = compile_to(output, &compiler, source, options, log);
    if (result == UR_RESULT_SUCCESS) {
        result = read_binary(output, log, binary);
    }
    unlink(output);
    rmdir(folder);
    return result;
}
