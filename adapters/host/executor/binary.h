// A binary is this header and then a shared object. The dynamic linker trusts what it is given, and
// the code may use any instruction of the CPU that made it, so the header vouches for both.
#ifndef YOKE_HOST_EXECUTOR_BINARY_H
#define YOKE_HOST_EXECUTOR_BINARY_H

#include "util/text.h"

#include <stdint.h>

struct executor_binary_header {
    char magic[8];
    uint64_t version;
    uint64_t cpu;
    uint64_t object_size;
    uint64_t object_hash;
};

void executor_binary_append(struct text *binary, const struct text *object);

#endif
