// Remembers, in the kernel cache, that `yoke run` found nothing against starting a program. Finding
// that out starts the drivers, which takes far longer than the rest of the command.
#ifndef YOKE_TOOLS_PASSED_CHECKS_H
#define YOKE_TOOLS_PASSED_CHECKS_H

#include "util/text.h"

// Appends what the checks depend on, besides files: the variables that choose libraries and devices
// as they are now, and the device files that this process may use.
void passed_checks_make_key(const char *program, struct text *key);

// Whether they passed under that key, and none of their files has changed since.
bool passed_checks_hold(const struct text *key);

// `files` has the paths that the checks read, one a line.
void passed_checks_store(const struct text *key, const struct text *files);

#endif
