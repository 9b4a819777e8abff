// `yoke run`: replaces itself with a program that has Yoke's loader preloaded.
//
// libsycl finds its loader through an RPATH, which beats LD_LIBRARY_PATH. An LD_AUDIT library could
// redirect that search, but auditing shrinks static TLS, and ThreadSanitizer builds and other users
// of it then fail to start.
#include "tools/command.h"
#include "tools/library_path.h"
#include "tools/passed_checks.h"
#include "tools/preload.h"
#include "tools/program_oneapi.h"
#include "tools/selection.h"
#include "ur_names.h"
#include "util/level_zero_choice.h"
#include "util/process.h"
#include "util/release.h"
#include "util/settings.h"
#include "util/span.h"
#include "util/trace_request.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// As env(1) has them, out of the way of most programs' own.
enum {
    EXIT_CANNOT_PREPARE = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
};

static bool prepend_to_variable(const char *name, const char *item) {
    const char *rest = getenv(name);
    struct text value = {0};
    text_add(&value, item);
    if (rest && *rest) {
        text_format(&value, ":%s", rest);
    }
    bool done = !value.failed && setenv(name, value.data, 1) == 0;
    if (!done) {
        command_complain(&run_command, "cannot set %s: out of memory", name);
    }
    text_deinit(&value);
    return done;
}

static bool preload(const char *soname) {
    char *path = library_path(soname);
    bool done = false;
    if (!path) {
        command_complain(&run_command, "cannot find %s; install Yoke again", soname);
    } else if (strpbrk(path, " :")) {
        command_complain(&run_command,
                         "cannot preload \"%s\", because LD_PRELOAD splits at spaces and colons; "
                         "move Yoke to a path that has none",
                         path);
    } else {
        done = prepend_to_variable("LD_PRELOAD", path);
    }
    free(path);
    return done;
}

// The devices are looked for through the adapter that the program will have.
static bool find_devices(const char *program, const char *selector, bool by_rank,
                         struct text *libraries) {
    struct text oneapi = {0};
    program_oneapi_find(program, &oneapi);
    bool has_entered = program_oneapi_enter(text_string(&oneapi));
    text_deinit(&oneapi);
    bool is_found = selection_check(&run_command, selector, libraries) &&
                    (!by_rank || selection_narrow_to_rank(&run_command));
    if (has_entered) {
        program_oneapi_leave();
    }
    return is_found;
}

static bool select_devices(const char *selector) {
    // Empty is not unset: it overrides the list in sycl.conf, which hides most OpenCL devices.
    return selection_set(&run_command, selector) && setenv("SYCL_DEVICE_ALLOWLIST", "", 0) == 0;
}

static bool preload_loader(void) {
    // AddressSanitizer wants to come first so that it replaces malloc, which Yoke leaves alone. The
    // variable tells it so even when the program has default options of its own, and the small
    // library does when a wrapper script overwrites the variable.
    return prepend_to_variable("ASAN_OPTIONS", ASAN_PRELOAD_OPTION) && preload(PRELOAD_SONAME) &&
           preload(LOADER_SONAME);
}

static bool mentions(struct span line, const char *words) {
    return memmem(line.start, line.length, words, strlen(words)) != NULL;
}

// A program from another release would end with a bare message from the dynamic linker, or if it is
// older than the loader, go past Yoke. The loader itself tells of a libsycl that is opened later.
static bool matches_release(const char *program, struct text *libraries) {
    struct text report = {0};
    process_run((const char *[]){"ldd", "-r", "--", program, NULL}, NULL, &report, &report);
    bool matches = true;
    for (struct span rest = span_of(text_string(&report)); rest.length > 0 && matches;) {
        struct span line = span_take(&rest, "\n");
        unsigned libsycl = release_libsycl_in(line.start, line.length);
        const char *path = memchr(line.start, '/', line.length);
        const char *address = memrchr(line.start, '(', line.length);
        if (path && address > path) {
            text_format(libraries, "%.*s\n", (int)(address - path), path);
        }
        // Only a missing symbol or version makes the report name a version of the loader.
        if (mentions(line, "LIBUR_LOADER_") || (libsycl && !release_serves_libsycl(libsycl))) {
            command_complain(
                &run_command,
                "%s was built for another release of oneAPI. Yoke serves oneAPI " API_RELEASES_TEXT
                ": build the program with one of those.\n"
                "The dynamic linker says: %.*s",
                program, SPAN_FORMAT(line));
            matches = false;
        }
    }
    text_deinit(&report);
    return matches;
}

// A rank's device is looked for each time, since an outdated answer would be another rank's device.
static bool prepare(const char *program, const char *selector, bool by_rank) {
    if (selector && !select_devices(selector)) {
        return false;
    }
    SCOPED_TEXT(key);
    SCOPED_TEXT(files);
    passed_checks_make_key(program, &key);
    text_add(&key, selector ? "with a device" : "");
    if (!by_rank && passed_checks_hold(&key)) {
        return preload_loader();
    }
    text_format(&files, "%s\n", program);
    bool passes = (!selector || find_devices(program, selector, by_rank, &files)) &&
                  preload_loader() && matches_release(program, &files);
    if (passes && !by_rank) {
        passed_checks_store(&key, &files);
    }
    return passes;
}

static int execute(char **program, const char *selector, bool by_rank) {
    struct text path = {0};
    int cause = process_find(program[0], &path);
    if (cause == 0 && prepare(path.data, selector, by_rank)) {
        execvp(path.data, program);
        cause = errno;
    }
    text_deinit(&path);
    if (cause == 0) {
        return EXIT_CANNOT_PREPARE;
    }
    bool is_here = !strchr(program[0], '/') && access(program[0], X_OK) == 0;
    command_complain(&run_command, "cannot run %s: %s%s", program[0], strerror(cause),
                     is_here ? " (for the file in this folder, put ./ before its name)" : "");
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

static int refuse_value(const char *option, const char *forms, const char *value) {
    command_complain(&run_command, "%s takes %s, not \"%s\"", option, forms, value);
    return command_suggest_help(&run_command);
}

static int set_variable(enum setting setting, const char *value) {
    return setenv(setting_describe(setting)->name, value, 1) == 0 ? EXIT_SUCCESS
                                                                  : EXIT_CANNOT_PREPARE;
}

static int choose_level_zero(const char *value) {
    enum level_zero_choice choice = level_zero_choice_parse(value);
    if (choice == LEVEL_ZERO_MALFORMED) {
        return refuse_value("--level-zero", LEVEL_ZERO_CHOICE_FORMS, value);
    }
    // The program may move to another folder before it starts the loader.
    char folder[PATH_MAX];
    bool is_folder = choice == LEVEL_ZERO_OF_FOLDER && realpath(value, folder);
    return set_variable(SETTING_YOKE_LEVEL_ZERO_ADAPTER, is_folder ? folder : value);
}

// For the options that are a setting each. Returns an exit status.
static int set_variable_of(int option, const char *value) {
    switch (option) {
    case 'z':
        return choose_level_zero(value);
    case 's':
        return set_variable(SETTING_YOKE_SHOW_ADAPTERS, "1");
    case 'v':
        return set_variable(SETTING_YOKE_VALIDATE, "1");
    case 'b':
        return set_variable(SETTING_YOKE_BATCH, "1");
    default:
        value = value && *value ? value : "summary";
        return trace_request_parse(value, &(struct trace_request){0})
                   ? set_variable(SETTING_YOKE_TRACE, value)
                   : refuse_value("--trace", TRACE_REQUEST_FORMS, value);
    }
}

static int run_program(int count, char **arguments) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"by-rank", no_argument, NULL, 'r'},
        {"level-zero", required_argument, NULL, 'z'},
        {"show-adapters", no_argument, NULL, 's'},
        {"validate", no_argument, NULL, 'v'},
        {"batch", no_argument, NULL, 'b'},
        {"trace", optional_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *selector = NULL;
    bool by_rank = false;
    for (int option; (option = command_next_option(&run_command, count, arguments, options)) > 0;) {
        by_rank |= option == 'r';
        if (option == 'd') {
            selector = optarg;
        } else if (option != 'r') {
            int status = set_variable_of(option, optarg);
            if (status != EXIT_SUCCESS) {
                return status;
            }
        }
    }
    if (optind == count) {
        command_complain(&run_command, "no program was given");
        return command_suggest_help(&run_command);
    }
    if (by_rank && !selector) {
        // Copied, because the variable is about to be set.
        const char *inherited = setting_text(SETTING_ONEAPI_DEVICE_SELECTOR);
        selector = *inherited ? strdupa(inherited) : "gpu";
    }
    return execute(arguments + optind, selector, by_rank);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run an existing SYCL or Unified Runtime program on Yoke",
    .help =
        "Usage: yoke run [OPTIONS] [--] PROGRAM [ARGUMENTS...]\n"
        "\n"
        "Runs PROGRAM, and whatever it starts, on Yoke's loader. No file is changed, and the\n"
        "program is not rebuilt. Yoke serves programs built with oneAPI\n" API_RELEASES_TEXT ".\n"
        "\n"
        "Options:\n"
        "  --device SELECTOR   Show the program only these devices: one that 'yoke info'\n"
        "                      lists (cuda:0), a backend (opencl), a type (gpu), or any value\n"
        "                      of ONEAPI_DEVICE_SELECTOR.\n"
        "  --by-rank           Show each rank of a job only the device of its local rank,\n"
        "                      among those of --device, else of ONEAPI_DEVICE_SELECTOR, else\n"
        "                      the GPUs.\n"
        "  --level-zero WHOSE  The adapter for Intel's GPUs: oneapi (the default) keeps that of\n"
        "                      the program's own oneAPI, where it has one; yoke picks Yoke's.\n"
        "                      Or the path of a folder that has one.\n"
        "  --show-adapters     Print the file of each adapter that the program gets, on stderr.\n"
        "  --validate          Check every call, and report mistakes and leaks on stderr.\n"
        "  --batch             Replay every loop of commands as a graph, also where that is "
        "slower.\n"
        "  --trace[=MODE[:FILE]]\n"
        "                      Show where the time goes. MODE is summary (the default), calls,\n"
        "                      or timeline, for Perfetto. In FILE, %p is the process id and %r\n"
        "                      the MPI rank.\n"
        "  -h, --help          Print this help.\n"
        "\n"
        "Examples:\n"
        "  yoke run -- ./simulation --steps 100\n"
        "  yoke run --device cuda:1 -- ./start-job.sh\n"
        "  yoke run --trace=timeline:run.json -- ./simulation\n"
        "  yoke run --device opencl --validate -- python script.py\n"
        "  yoke run --level-zero yoke --show-adapters -- ./simulation\n"
        "  mpirun -n 8 yoke run --by-rank -- ./simulation\n"
        "\n"
        "The program takes over the process, so its exit status and signals are its own.\n"
        "Otherwise the status is 2 for bad usage, 125 when Yoke cannot serve the program or\n"
        "find the device, 126 when PROGRAM cannot be executed, and 127 when it is not found.\n",
    .run = run_program,
};
