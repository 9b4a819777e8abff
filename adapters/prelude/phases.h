// Cuts a host kernel at its group barriers into phases, each a loop over the group's items, which
// costs a small part of what a fibre for each item does. Thread-safe.
#ifndef YOKE_PRELUDE_PHASES_H
#define YOKE_PRELUDE_PHASES_H

#include "util/text.h"

// Appends the source, which has been preprocessed behind the host's prelude, and tells whether any
// kernel was cut. This reads statements and knows no types. Where that is not enough, as for a
// large private array, the result does not compile, and the caller takes the source as it was.
bool rewrite_into_phases(const char *source, struct text *rewritten);

#endif
