// `yoke conform`: replaces itself with the conformance suite, a program apart because it is large.
#include "tools/conform.h"

#include "tools/command.h"
#include "tools/library_path.h"
#include "tools/selection.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Checks a selector against the adapter that the suite will load.
static bool select_devices(const char *selector, const char *adapter) {
    SCOPED_TEXT(quoted);
    if (adapter) {
        text_format(&quoted, "\"%s\"", adapter);
        setenv("UR_ADAPTERS_FORCE_LOAD", text_string(&quoted), 1);
    }
    return selection_apply(&conform_command, selector);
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
    int cause = execute_beside_loader("test/conformance", extended);
    command_complain(&conform_command, "cannot run %s: %s%s", extended[0], strerror(cause),
                     cause == ENOENT ? "; install Yoke again" : "");
    free(extended);
    return EXIT_FAILURE;
}

const struct command conform_command = {
    .name = "conform",
    .summary = "Test adapters and devices against the specification",
    .help = conform_help,
    .run = run_suite,
};
