#include "util/text.h"

#include "util/numbers.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *text_extend(struct text *text, size_t size) {
    if (text->failed || size >= PTRDIFF_MAX - text->size) {
        text->failed = true;
        return NULL;
    }
    size_t needed = text->size + size + 1;
    if (needed > text->capacity) {
        size_t capacity = size_max(needed, size_max(2 * text->capacity, 64));
        char *data = realloc(text->data, capacity);
        if (!data) {
            text->failed = true;
            return NULL;
        }
        text->data = data;
        text->capacity = capacity;
    }
    char *added = text->data + text->size;
    text->size += size;
    text->data[text->size] = '\0';
    return added;
}

void text_append(struct text *text, const void *bytes, size_t size) {
    void *added = text_extend(text, size);
    if (added && size > 0) {
        memcpy(added, bytes, size);
    }
}

void text_add(struct text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_format(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *added = text_extend(text, length < 0 ? SIZE_MAX : (size_t)length);
    if (added) {
        va_start(arguments, format);
        vsnprintf(added, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
}

// The length of the character at `bytes`, or 0 where it is not well-formed UTF-8.
static size_t utf8_length(const unsigned char *bytes) {
    static const uint32_t smallest_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) {
        return 0;
    }
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t character = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        character = character << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    bool in_range = character >= smallest_of_length[length] && character <= 0x10FFFF;
    return in_range && !is_surrogate ? length : 0;
}

void text_add_json(struct text *text, const char *string) {
    text_add(text, "\"");
    for (const unsigned char *next = (const unsigned char *)string; *next;) {
        size_t length = utf8_length(next);
        if (*next == '"' || *next == '\\') {
            text_format(text, "\\%c", *next);
        } else if (length == 0 || *next < 0x20 || *next == 0x7F) {
            text_format(text, "\\u%04x", *next);
        } else {
            text_append(text, next, length);
        }
        next += size_max(length, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const struct text *text) {
    return text->data ? text->data : "";
}

void text_deinit(struct text *text) {
    free(text->data);
    *text = (struct text){0};
}
