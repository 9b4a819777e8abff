// `yoke conform`: replaces itself with the conformance suite, a program apart because it needs
// cmocka.
#include "tools/conform.h"

#include "tools/command.h"
#include "tools/library_path.h"
#include "tools/selection.h"
#include "util/numbers.h"
#include "util/text.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Checks a selector against the adapter that the suite will load.
static bool select_devices(const char *selector, const char *adapter) {
    struct text quoted = {0};
    if (adapter) {
        text_format(&quoted, "\"%s\"", adapter);
        setenv("UR_ADAPTERS_FORCE_LOAD", text_string(&quoted), 1);
        text_deinit(&quoted);
    }
    return selection_apply(&conform_command, selector);
}

// Returns only when it fails. The suite is installed beside the loader, and built below it.
static void execute(char **arguments) {
    static const char *const places[] = {"yoke-conformance", "test/conformance/yoke-conformance"};
    char *loader = library_path(LOADER_SONAME);
    const char *folder = loader ? dirname(loader) : NULL;
    int cause = ENOENT;
    for (size_t i = 0; folder && cause == ENOENT && i < COUNT_OF(places); i++) {
        struct text path = {0};
        text_format(&path, "%s/%s", folder, places[i]);
        execv(text_string(&path), arguments);
        cause = errno;
        text_deinit(&path);
    }
    free(loader);
    command_complain(&conform_command, "cannot run %s: %s%s", places[0], strerror(cause),
                     cause == ENOENT ? "; install cmocka (Debian: libcmocka-dev), run 'meson setup "
                                       "--reconfigure build', and install Yoke again"
                                     : "");
}

static int run_suite(int count, char **arguments) {
    const char *adapter = NULL;
    const char *selector = NULL;
    for (int key = 0; key != -1;) {
        key = command_next_option(&conform_command, count, arguments, conform_options);
        adapter = key == 'a' ? optarg : adapter;
        selector = key == 'd' ? optarg : selector;
    }
    if (optind < count) {
        command_complain(&conform_command, "unexpected argument %s", arguments[optind]);
        return command_suggest_help(&conform_command);
    }
    if (selector && !select_devices(selector, adapter)) {
        return EXIT_FAILURE;
    }
    char **extended = calloc((size_t)count + 3, sizeof *extended);
    if (!extended) {
        command_complain(&conform_command, "out of memory");
        return EXIT_FAILURE;
    }
    memcpy(extended, arguments, (size_t)count * sizeof *arguments);
    extended[0] = "yoke-conformance";
    if (selector) {
        // The suite takes the last one, which is the selector in full.
        extended[count] = "--device";
        extended[count + 1] = getenv("ONEAPI_DEVICE_SELECTOR");
    }
    execute(extended);
    free(extended);
    return EXIT_FAILURE;
}

const struct command conform_command = {
    .name = "conform",
    .summary = "Test adapters and devices against the specification",
    .help = conform_help,
    .run = run_suite,
};
