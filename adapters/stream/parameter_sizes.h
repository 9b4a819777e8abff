// The size in bytes of each of a kernel's parameters.
#ifndef YOKE_STREAM_PARAMETER_SIZES_H
#define YOKE_STREAM_PARAMETER_SIZES_H

#include "util/array.h"

#include <stdint.h>

struct parameter_sizes ARRAY_OF(uint32_t);

#endif
