// The --device option of subcommands.
#ifndef YOKE_TOOLS_SELECTION_H
#define YOKE_TOOLS_SELECTION_H

#include "tools/command.h"

#include <stdbool.h>

// Sets ONEAPI_DEVICE_SELECTOR from a selector as people type it, where "cuda" is "cuda:*", "gpu" is
// "*:gpu" and "host" is "native_cpu". Gives false, after a message that lists the devices, when it
// matches none. Drivers are started only in a child, so call this while there is a single thread.
bool selection_apply(const struct command *command, const char *typed);

// Then narrows the variable to the one device that libyoke gives this process's local rank. Returns
// false after a message.
bool selection_narrow_to_rank(const struct command *command);

#endif
