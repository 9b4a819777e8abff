// Tells whether a compiler can read more than the text that it is given. Thread-safe.
#ifndef YOKE_CORE_CODE_SOURCE_INPUTS_H
#define YOKE_CORE_CODE_SOURCE_INPUTS_H

#include "util/text.h"

// Whether the result may depend on a file or on the time. `words` are the -D, -U and -I options,
// each with a zero byte after it. This errs towards "yes", as it does when memory runs out.
bool source_has_unseen_inputs(const char *source, const struct text *words);

#endif
