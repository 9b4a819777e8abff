// Puts included files into a source, where rewriting reaches them. Thread-safe.
#ifndef YOKE_PRELUDE_INCLUDES_H
#define YOKE_PRELUDE_INCLUDES_H

#include "util/text.h"

// Appends the source with each file in place of its #include, and with the lines' names and numbers
// as they were. `options` are -D, -U and -I options, and end with null. A file that is not found is
// left for the compiler.
void includes_insert(const char *source, const char *const *options, struct text *whole);

#endif
