// What the program's own preprocessor has made of a source. Keeps no state.
#ifndef YOKE_SPACES_PROGRAM_MACROS_H
#define YOKE_SPACES_PROGRAM_MACROS_H

#include "util/span.h"
#include "util/text.h"

// The code of a source's text, without the comment that YOKE_SOURCE adds.
struct span text_as_written(const char *text);

// The same code with the program's macros expanded, or null when the text does not have that.
const char *text_as_expanded(const char *text);

// Whether the two differ by more than the names of the C library.
bool text_has_macros(const char *text);

// Appends expanded code, with the portable names back in place of what the C library made of them.
void restore_library_names(const char *code, struct text *restored);

#endif
