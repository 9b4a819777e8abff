// Copies and fills, a chunk at a time. `begin` and `end` count the bytes that the whole command
// writes, row after row. Thread-safe.
#ifndef YOKE_HOST_TRANSFER_H
#define YOKE_HOST_TRANSFER_H

#include "adapters/backend/backend.h"

void transfer_copy(const struct copy *copy, size_t begin, size_t end);
void transfer_fill(const struct fill *fill, size_t begin, size_t end);

#endif
