// The sizes of a portable kernel's parameters, as the OpenCL prelude leaves them in a binary of any
// format. Thread-safe.
#ifndef YOKE_CORE_CODE_SOURCE_SIZES_H
#define YOKE_CORE_CODE_SOURCE_SIZES_H

#include "util/binary.h"

// `count` includes the frame. False, with `sizes` untouched, when the binary has no such list.
bool source_parameter_sizes(const struct binary *binary, const char *symbol, uint32_t count,
                            uint32_t *sizes);

#endif
