// The --device option of subcommands. Drivers are started only in a child, so call these while
// there is a single thread.
#ifndef YOKE_TOOLS_SELECTION_H
#define YOKE_TOOLS_SELECTION_H

#include "tools/command.h"
#include "util/text.h"

#include <stdbool.h>

// Sets ONEAPI_DEVICE_SELECTOR from a selector as people type it, where "cuda" is "cuda:*", "gpu" is
// "*:gpu" and "host" is "native_cpu". Gives false, after a message that lists the devices, when it
// is malformed.
bool selection_set(const struct command *command, const char *typed);

// Then gives false, after such a message, when it matches no device. Appends the paths of the
// libraries that the search loaded, one a line, unless `libraries` is null.
bool selection_check(const struct command *command, const char *typed, struct text *libraries);

static inline bool selection_apply(const struct command *command, const char *typed) {
    return selection_set(command, typed) && selection_check(command, typed, NULL);
}

// Then narrows the variable to the one device that libyoke gives this process's local rank. Returns
// false after a message.
bool selection_narrow_to_rank(const struct command *command);

#endif
