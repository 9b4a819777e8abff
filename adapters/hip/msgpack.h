// Reads MessagePack in place. A value is the bytes from its start to the end of the document.
// Each function is safe on any bytes, takes time linear in their size, and gives false for a value
// of another type or a truncated one.
#ifndef YOKE_HIP_MSGPACK_H
#define YOKE_HIP_MSGPACK_H

#include "util/bytes.h"

#include <stdint.h>

bool msgpack_unsigned(struct bytes value, uint64_t *number);
bool msgpack_string(struct bytes value, struct bytes *string);
// Gives the first element, from which msgpack_skip leads to the others.
bool msgpack_array(struct bytes value, uint64_t *count, struct bytes *first);
// Also false when the map has no such key.
bool msgpack_find(struct bytes map, const char *key, struct bytes *value);
// Moves on to the value that follows.
bool msgpack_skip(struct bytes *value);

#endif
