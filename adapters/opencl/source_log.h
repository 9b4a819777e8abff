// NVIDIA's compiler ignores #line, and counts lines from the top of all that it was given.
#ifndef YOKE_OPENCL_SOURCE_LOG_H
#define YOKE_OPENCL_SOURCE_LOG_H

#include "util/text.h"

// Appends `raw` to `log`, with such places turned into those that `source`'s directives name.
void opencl_relocate_log(const char *raw, const char *source, struct text *log);

#endif
