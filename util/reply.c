#include "util/reply.h"

#include "util/error.h"

#include <stdlib.h>
#include <string.h>

ur_result_t reply_bytes(const struct reply *reply, const void *bytes, size_t size) {
    if (reply->size_out) {
        *reply->size_out = size;
    }
    if (!reply->value || size == 0) {
        return UR_RESULT_SUCCESS;
    }
    if (reply->capacity < size) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "propSize is %zu, but the answer takes %zu bytes",
                    reply->capacity, size);
    }
    memcpy(reply->value, bytes, size);
    return UR_RESULT_SUCCESS;
}

ur_result_t reply_string(const struct reply *reply, const char *string) {
    return reply_bytes(reply, string, strlen(string) + 1);
}

ur_result_t reply_pointer(const struct reply *reply, const void *pointer) {
    return reply_bytes(reply, &pointer, sizeof pointer);
}

ur_result_t reply_number(const struct reply *reply, uint64_t number) {
    switch (reply->number_size) {
    case sizeof(uint8_t):
        return reply_bytes(reply, &(uint8_t){(uint8_t)number}, sizeof(uint8_t));
    case sizeof(uint16_t):
        return reply_bytes(reply, &(uint16_t){(uint16_t)number}, sizeof(uint16_t));
    case sizeof(uint32_t):
        return reply_bytes(reply, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
    case sizeof(uint64_t):
        return reply_bytes(reply, &number, sizeof number);
    default:
        return fail(UR_RESULT_ERROR_UNKNOWN, "a query whose type takes %zu bytes is not a number",
                    reply->number_size);
    }
}

ur_result_t reply_unsupported(uint32_t query) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "query %u (0x%x) is not supported", query,
                query);
}

ur_result_t reply_if_known(const struct reply *reply, uint32_t query, uint64_t number) {
    return number != 0 ? reply_number(reply, number) : reply_unsupported(query);
}

ur_result_t reply_gathered(const struct reply *reply, struct text *text) {
    struct text taken = *text;
    *text = (struct text){0};
    return reply_and_free(reply, taken.data, taken.size, taken.failed);
}

ur_result_t reply_and_free(const struct reply *reply, void *bytes, size_t size, bool has_failed) {
    ur_result_t result =
        has_failed ? fail_out_of_memory() : reply_bytes(reply, bytes ? bytes : "", size);
    free(bytes);
    return result;
}
