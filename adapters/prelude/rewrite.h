// What a prelude's macros cannot do for a target. Each appends the source, with its lines as they
// were. Thread-safe.
#ifndef YOKE_PRELUDE_REWRITE_H
#define YOKE_PRELUDE_REWRITE_H

#include "util/text.h"

// In OpenCL C, `long long` and its literals have 128 bits. They become `long`, which has C's 64.
void rewrite_for_opencl_c(const char *source, struct text *rewritten);
// The same for a source and the files that it includes. `options` are the build's, up to a null.
void rewrite_all_for_opencl_c(const char *source, const char *const *options,
                              struct text *rewritten);

// On the host, a YOKE_LOCAL_ARRAY is a pointer. Its `sizeof` becomes that of the array. The source
// has been preprocessed, behind the prelude.
void rewrite_for_host(const char *source, struct text *rewritten);

#endif
