// The preprocessor makes one line of a macro's text. This finds it again in the program's source
// file, for messages and for a debugger. Keeps no state.
#ifndef YOKE_SPACES_ORIGINAL_LINES_H
#define YOKE_SPACES_ORIGINAL_LINES_H

#include "util/text.h"

#include <yoke/arguments.h>

// Fills two empty texts with the same tokens as the file has them, and with its path. Gives their
// first line, or 0 when the file is not at hand, or has changed.
int original_lines(const yoke_source_t *source, struct text *lines, struct text *path);

#endif
