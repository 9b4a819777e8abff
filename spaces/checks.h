// Makes the asserts of a kernel's text, and under YOKE_DEBUG its views' indices, report to the
// host. No device has a way of its own that leaves it usable, and OpenCL has none at all. So the
// kernel gets a last parameter, where the first check that fails leaves a record. Keeps no state.
#ifndef YOKE_SPACES_CHECKS_H
#define YOKE_SPACES_CHECKS_H

#include "util/text.h"

#include <stdint.h>

// Kernels have this too, as text. `index` and `extent` are for a view, and `scratch` takes the
// place of an element that it lacks.
#define CHECK_RECORD_FIELDS                                                                        \
    uint32_t failures, line, is_index, dimension;                                                  \
    int64_t index, extent;                                                                         \
    char code[480], file[512], scratch[3072];

struct check_record {
    CHECK_RECORD_FIELDS
};

// Whether a whole source has anything to check.
bool checks_are_in(const char *source);

// Appends a whole source, with its lines as they were. Only with checks do its kernels get the
// parameter.
void checks_add(const char *source, struct text *checked);

#endif
