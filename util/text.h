// A growing run of bytes, for text and binaries alike. One thread at a time.
#ifndef YOKE_UTIL_TEXT_H
#define YOKE_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

// Starts as {0}. `data`, once there is any, has a zero byte after its `size` bytes. When memory
// runs out, `failed` is set and later appends do nothing, so one check at the end is enough.
struct text {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
};

// Adds `size` bytes for the caller to fill, and returns them; null when memory ran out.
void *text_extend(struct text *text, size_t size);
void text_append(struct text *text, const void *bytes, size_t size);
void text_add(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Adds a quoted JSON string. Control characters and invalid UTF-8 are escaped.
void text_add_json(struct text *text, const char *string);

// The contents, or "" when there are none.
const char *text_string(const struct text *text);

// Frees the bytes and leaves the text empty and usable.
void text_deinit(struct text *text);

// Declares an empty text that is freed however its block is left.
#define SCOPED_TEXT(name) __attribute__((cleanup(text_deinit))) struct text name = {0}

#endif
