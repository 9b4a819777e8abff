// The caller's side of a ur...GetInfo call, and the ways to answer one.
#ifndef YOKE_UTIL_REPLY_H
#define YOKE_UTIL_REPLY_H

#include "util/text.h"

#include <stddef.h>
#include <stdint.h>
#include <ur_api.h>

struct reply {
    size_t capacity;    // propSize
    void *value;        // pPropValue, or null
    size_t *size_out;   // pPropSizeRet, or null
    size_t number_size; // The size of the query's type in the API description; 0 for an array.
};

// Each gives INVALID_SIZE, and writes no value, when the caller's space is too small.
ur_result_t reply_bytes(const struct reply *reply, const void *bytes, size_t size);
ur_result_t reply_string(const struct reply *reply, const char *string);
ur_result_t reply_pointer(const struct reply *reply, const void *pointer);
// Any integer, boolean, enumerator or set of flags, in the width that the query has.
ur_result_t reply_number(const struct reply *reply, uint64_t number);
// The bytes that were gathered in `text`, which it empties.
ur_result_t reply_gathered(const struct reply *reply, struct text *text);
// The same for the items of an array; see util/array.h.
#define REPLY_ARRAY(reply, array)                                                                  \
    reply_and_free(reply, (void *)(array)->items, (array)->count * sizeof *(array)->items,         \
                   (array)->failed)
ur_result_t reply_and_free(const struct reply *reply, void *bytes, size_t size, bool has_failed);

// UNSUPPORTED_ENUMERATION, with its message.
ur_result_t reply_unsupported(uint32_t query);
// That for 0, and else the number.
ur_result_t reply_if_known(const struct reply *reply, uint32_t query, uint64_t number);

#endif
