// Cuts a copy into parts that Level Zero takes: runs of bytes, and regions of under 4 GiB.
#ifndef YOKE_LEVEL_ZERO_COPY_PARTS_H
#define YOKE_LEVEL_ZERO_COPY_PARTS_H

#include "adapters/backend/command.h"

// Sets `part` to the next part of `whole`. `rows_done` starts as 0 and counts through all slices.
// A part of one row may have any width. Of any other, the sizes, the pitches in use and the
// distance from the first byte to the last all fit 32 bits. Returns whether more parts follow.
bool copy_next_part(const struct copy *whole, size_t *rows_done, struct copy *part);

#endif
