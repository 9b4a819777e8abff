#include "adapters/hip/msgpack.h"

enum type {
    TYPE_INVALID,
    TYPE_UNSIGNED,
    TYPE_STRING,
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_SCALAR, // Any other that is all in its head.
    TYPE_BINARY,
    TYPE_EXTENSION,
};

struct head {
    enum type type;
    uint64_t number; // The value, or a count of bytes, elements or pairs.
    struct bytes payload;
};

#define FIRST_WIDE_TAG 0xc0
#define FIRST_NEGATIVE_TAG 0xe0

// The tags from FIRST_WIDE_TAG on: their type, and how many bytes of head follow them.
static const struct {
    enum type type;
    unsigned char width;
} wide_tags[FIRST_NEGATIVE_TAG - FIRST_WIDE_TAG] = {
    {TYPE_SCALAR, 0},    {TYPE_INVALID, 0},   {TYPE_SCALAR, 0},   {TYPE_SCALAR, 0},
    {TYPE_BINARY, 1},    {TYPE_BINARY, 2},    {TYPE_BINARY, 4},   {TYPE_EXTENSION, 1},
    {TYPE_EXTENSION, 2}, {TYPE_EXTENSION, 4}, {TYPE_SCALAR, 4},   {TYPE_SCALAR, 8},
    {TYPE_UNSIGNED, 1},  {TYPE_UNSIGNED, 2},  {TYPE_UNSIGNED, 4}, {TYPE_UNSIGNED, 8},
    {TYPE_SCALAR, 1},    {TYPE_SCALAR, 2},    {TYPE_SCALAR, 4},   {TYPE_SCALAR, 8},
    {TYPE_SCALAR, 2},    {TYPE_SCALAR, 3},    {TYPE_SCALAR, 5},   {TYPE_SCALAR, 9},
    {TYPE_SCALAR, 17},   {TYPE_STRING, 1},    {TYPE_STRING, 2},   {TYPE_STRING, 4},
    {TYPE_ARRAY, 2},     {TYPE_ARRAY, 4},     {TYPE_MAP, 2},      {TYPE_MAP, 4},
};

static bool take(struct bytes *rest, size_t size, struct bytes *taken) {
    return bytes_slice(*rest, 0, size, taken) && bytes_slice(*rest, size, rest->size - size, rest);
}

// Takes a whole value, or only the head of an array or a map.
static bool take_head(struct bytes *rest, struct head *head) {
    struct bytes taken;
    if (!take(rest, 1, &taken)) {
        return false;
    }
    unsigned tag = taken.data[0];
    if (tag < 0x80) {
        *head = (struct head){.type = TYPE_UNSIGNED, .number = tag};
    } else if (tag < 0xa0) {
        *head = (struct head){.type = tag < 0x90 ? TYPE_MAP : TYPE_ARRAY, .number = tag & 0x0f};
    } else if (tag < FIRST_WIDE_TAG) {
        *head = (struct head){.type = TYPE_STRING, .number = tag & 0x1f};
    } else if (tag < FIRST_NEGATIVE_TAG) {
        *head = (struct head){.type = wide_tags[tag - FIRST_WIDE_TAG].type};
        if (!take(rest, wide_tags[tag - FIRST_WIDE_TAG].width, &taken)) {
            return false;
        }
        for (size_t i = 0; i < taken.size; i++) {
            head->number = head->number << 8 | taken.data[i];
        }
    } else {
        *head = (struct head){.type = TYPE_SCALAR};
    }

    switch (head->type) {
    case TYPE_STRING:
    case TYPE_BINARY:
        return take(rest, head->number, &head->payload);
    case TYPE_EXTENSION: // Its count leaves out one byte that names the extension.
        return take(rest, head->number + 1, &head->payload);
    default:
        return head->type != TYPE_INVALID;
    }
}

static bool take_typed(struct bytes *rest, enum type type, struct head *head) {
    return take_head(rest, head) && head->type == type;
}

bool msgpack_unsigned(struct bytes value, uint64_t *number) {
    struct head head = {0};
    bool found = take_typed(&value, TYPE_UNSIGNED, &head);
    *number = head.number;
    return found;
}

bool msgpack_string(struct bytes value, struct bytes *string) {
    struct head head = {0};
    bool found = take_typed(&value, TYPE_STRING, &head);
    *string = head.payload;
    return found;
}

bool msgpack_array(struct bytes value, uint64_t *count, struct bytes *first) {
    struct head head = {0};
    bool found = take_typed(&value, TYPE_ARRAY, &head);
    *count = head.number;
    *first = value;
    return found;
}

bool msgpack_find(struct bytes map, const char *key, struct bytes *value) {
    struct head head;
    if (!take_typed(&map, TYPE_MAP, &head)) {
        return false;
    }
    for (uint64_t pair = 0; pair < head.number; pair++) {
        struct bytes name;
        bool matches = msgpack_string(map, &name) && bytes_equal(name, key);
        if (!msgpack_skip(&map)) {
            return false;
        }
        *value = map;
        if (matches || !msgpack_skip(&map)) {
            return matches;
        }
    }
    return false;
}

// Counts the values still owed instead of recursing, so that no nesting can exhaust the stack.
bool msgpack_skip(struct bytes *value) {
    for (uint64_t owed = 1; owed > 0; owed--) {
        struct head head;
        if (owed > value->size || !take_head(value, &head)) {
            return false;
        }
        if (head.type == TYPE_ARRAY || head.type == TYPE_MAP) {
            owed += head.type == TYPE_MAP ? 2 * head.number : head.number;
        }
    }
    return true;
}
