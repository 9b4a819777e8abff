// Says what code lies at an address. Thread-safe, and slow.
#ifndef YOKE_LAYERS_VALIDATION_SYMBOLS_H
#define YOKE_LAYERS_VALIDATION_SYMBOLS_H

#include "util/range_map.h"
#include "util/text.h"

// A loaded part of a program or library.
struct segment {
    struct range range; // Empty when no segment holds the address.
    uintptr_t base;     // What the file's addresses are moved by.
    const char *path;   // Empty for the program. Lives as long as the library is loaded.
};

struct segment segment_around(uintptr_t address);

static inline bool segment_contains(const struct segment *segment, const void *address) {
    return (uintptr_t)address - segment->range.start < segment->range.size;
}

// Whether the program or library around the address has the string among its constants.
bool library_has_string(uintptr_t address, const char *string);

// Adds "function (file+0x1234)" for the call that returns to `return_address`. addr2line takes the
// offset.
void symbols_describe(struct text *text, const void *return_address);

#endif
