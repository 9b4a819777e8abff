// The buffers as they lie in a file in memory, which the program shares with yoke-trace-rescuer.
#ifndef YOKE_LAYERS_TRACING_LINE_BUFFER_MEMORY_H
#define YOKE_LAYERS_TRACING_LINE_BUFFER_MEMORY_H

#include <stdatomic.h>
#include <string.h>
#include <sys/types.h>

// A multiple of every page size. The file grows in whole, aligned buffers, which the kernel takes a
// third faster than others.
#define LINE_BUFFER_SIZE ((size_t)64 << 10)
// From one to the next in that file, in which each can be mapped by itself.
#define LINE_BUFFER_STRIDE (2 * LINE_BUFFER_SIZE)
// The kernel ends the write of a killed process between pages, so no line crosses from one to the
// next.
#define SMALLEST_PAGE ((size_t)4096)

// Wherever the program is stopped, the whole lines from `written` to `used` are the ones to
// recover.
struct line_buffer_memory {
    char bytes[LINE_BUFFER_SIZE];
    _Atomic size_t written;
    _Atomic size_t used;
    // Where they are being written at this moment, or 0. Some or all may have arrived.
    _Atomic off_t destination;
};

// Makes the bytes from `start` to `end` of a buffer white space, in lines no longer than a page.
static inline void line_buffer_blank(char *bytes, size_t start, size_t end) {
    memset(bytes + start, ' ', end - start);
    for (size_t last = start | (SMALLEST_PAGE - 1); last < end; last += SMALLEST_PAGE) {
        bytes[last] = '\n';
    }
}

// Fills all of `block`, with the unwritten lines before `end` in their places.
static inline void line_buffer_copy(const struct line_buffer_memory *memory, size_t end,
                                    char block[LINE_BUFFER_SIZE]) {
    size_t start = memory->written;
    line_buffer_blank(block, 0, start);
    memcpy(block + start, memory->bytes + start, end - start);
    line_buffer_blank(block, end, LINE_BUFFER_SIZE);
}

#endif
