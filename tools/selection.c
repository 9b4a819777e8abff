#include "tools/selection.h"

#include "tools/inventory.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/selector.h"
#include "util/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yoke/places.h>

// What a child process leaves for its parent, in shared memory.
struct answer {
    char text[64 << 10];
};

static int add_library(struct dl_phdr_info *library, size_t size, void *paths) {
    (void)size;
    text_format(paths, "%s\n", library->dlpi_name);
    return 0;
}

// Answers with the libraries that it took.
static int find_selected(struct answer *answer) {
    struct inventory inventory;
    inventory_init(&inventory);
    bool found = inventory.selected_count > 0;
    SCOPED_TEXT(paths);
    dl_iterate_phdr(add_library, &paths);
    snprintf(answer->text, sizeof answer->text, "%s", text_string(&paths));
    inventory_deinit(&inventory);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int list_all(struct answer *answer) {
    (void)answer;
    unsetenv(setting_describe(SETTING_ONEAPI_DEVICE_SELECTOR)->name);
    struct inventory inventory;
    inventory_init(&inventory);
    fputs(inventory.selected_count > 0 ? "The devices are:\n" : "There are no devices.\n", stderr);
    for (size_t i = 0; i < inventory.adapter_count; i++) {
        ARRAY_FOR_EACH(device, &inventory.adapters[i].devices) {
            fprintf(stderr, "  %-14s %s\n", device->selector, device->name);
        }
    }
    fputs("'yoke info' says why others are missing.\n", stderr);
    inventory_deinit(&inventory);
    return EXIT_SUCCESS;
}

// Traces, reports, logs and stdout are the program's. `program_follows` is false for a child that
// explains why it will not start, which the logs may help with.
static void leave_output_to_program(bool program_follows) {
    static const enum setting switches[] = {
        SETTING_YOKE_SHOW_ADAPTERS, SETTING_YOKE_TRACE,     SETTING_YOKE_VALIDATE,
        SETTING_UR_ENABLE_LAYERS,   SETTING_UR_LOG_TRACING, SETTING_XPTI_TRACE_ENABLE,
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        unsetenv(setting_describe(switches[i])->name);
    }
    if (!program_follows) {
        return;
    }
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *name = setting_describe(setting)->name;
        if (strncmp(name, "UR_LOG_", strlen("UR_LOG_")) == 0) {
            unsetenv(name);
        }
    }
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

// Drivers leave signal settings, descriptors and variables behind, which a program started later
// would inherit. Returns the child's wait status, or -1, and appends its answer unless `text` is
// null.
static int in_child(int (*function)(struct answer *), struct text *text) {
    struct answer *answer =
        mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED) {
        return -1;
    }
    void (*inherited)(int) = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        leave_output_to_program(function != list_all);
        _exit(function(answer));
    }
    int status = -1;
    if (child > 0) {
        waitpid(child, &status, 0);
    }
    signal(SIGCHLD, inherited);
    if (text) {
        text_add(text, answer->text);
    }
    munmap(answer, sizeof *answer);
    return status;
}

static void complain_of_child(const struct command *command, int status) {
    if (status == -1) {
        command_complain(command, "cannot look for the device: %s", strerror(errno));
    } else if (WIFSIGNALED(status)) {
        command_complain(command, "a driver crashed while listing its devices: %s",
                         strsignal(WTERMSIG(status)));
    }
}

static void complain_of_no_match(const struct command *command, const char *typed) {
    command_complain(command, "no device matches \"%s\"", typed);
    in_child(list_all, NULL);
}

bool selection_set(const struct command *command, const char *typed) {
    SCOPED_TEXT(selector);
    struct selector parsed;
    if (selector_parse_short(typed, &parsed) == UR_RESULT_SUCCESS) {
        selector_write(&parsed, &selector);
    } else {
        command_complain(command, "%s", error_last()->message);
    }
    const char *variable = setting_describe(SETTING_ONEAPI_DEVICE_SELECTOR)->name;
    if (selector.failed || setenv(variable, text_string(&selector), 1) != 0) {
        complain_of_child(command, -1);
        return false;
    }
    if (selector.size == 0) {
        complain_of_no_match(command, typed);
    }
    return selector.size > 0;
}

bool selection_check(const struct command *command, const char *typed, struct text *libraries) {
    int status = in_child(find_selected, libraries);
    complain_of_child(command, status);
    if (status == W_EXITCODE(EXIT_FAILURE, 0)) {
        complain_of_no_match(command, typed);
    }
    return status == 0;
}

// libyoke makes the choice, so that a rank has the same device in C and in SYCL.
static int name_own_device(struct answer *answer) {
    yoke_place_t *place = yoke_open(NULL);
    snprintf(answer->text, sizeof answer->text, "%s",
             place ? yoke_place_info(place)->selector : yoke_error());
    return place ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool selection_narrow_to_rank(const struct command *command) {
    SCOPED_TEXT(text);
    int status = in_child(name_own_device, &text);
    const char *answer = text_string(&text);
    if (status == 0 && !strchr(answer, ':')) {
        command_complain(command, "--by-rank deals out whole devices, not sub-devices");
        status = W_EXITCODE(EXIT_FAILURE, 0);
    } else if (status == 0) {
        status = setenv(setting_describe(SETTING_ONEAPI_DEVICE_SELECTOR)->name, answer, 1);
    } else if (status == W_EXITCODE(EXIT_FAILURE, 0)) {
        command_complain(command, "%s", answer);
    }
    complain_of_child(command, status);
    return status == 0;
}
