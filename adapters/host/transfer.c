#include "adapters/host/transfer.h"

#include "util/numbers.h"

#include <string.h>

// The part of a fill that the rest is copied from stays in the first-level cache.
enum {
    FILL_BLOCK = 8 << 10
};

static char *row_start(const struct operand *operand, size_t row, size_t height) {
    return (char *)operand->pointer + row / height * operand->slice_pitch +
           row % height * operand->row_pitch;
}

void transfer_copy(const struct copy *copy, size_t begin, size_t end) {
    size_t column = begin % copy->width;
    for (size_t row = begin / copy->width; begin < end; row++) {
        size_t size = size_min(copy->width - column, end - begin);
        memmove(row_start(&copy->to, row, copy->height) + column,
                row_start(&copy->from, row, copy->height) + column, size);
        begin += size;
        column = 0;
    }
}

// Starts `phase` bytes into the pattern.
static void repeat(char *to, size_t size, const char *pattern, size_t pattern_size, size_t phase) {
    size_t tail = size_min(pattern_size - phase, size);
    memcpy(to, pattern + phase, tail);
    size_t head = size_min(phase, size - tail);
    memcpy(to + tail, pattern, head);

    size_t block = pattern_size;
    for (size_t done = tail + head; done < size;) {
        size_t more = size_min(block, size - done);
        memcpy(to + done, to, more);
        done += more;
        if (block < FILL_BLOCK) {
            block = done;
        }
    }
}

void transfer_fill(const struct fill *fill, size_t begin, size_t end) {
    const char *pattern = fill->pattern;
    bool one_byte = memcmp(pattern, pattern + 1, fill->pattern_size - 1) == 0;
    size_t column = begin % fill->width;
    for (size_t row = begin / fill->width; begin < end; row++) {
        size_t size = size_min(fill->width - column, end - begin);
        char *to = (char *)fill->to.pointer + row * fill->to.row_pitch + column;
        if (one_byte) {
            memset(to, pattern[0], size);
        } else {
            repeat(to, size, pattern, fill->pattern_size, column % fill->pattern_size);
        }
        begin += size;
        column = 0;
    }
}

bool backend_can_fill(struct backend_device *device, const struct fill *fill) {
    (void)device;
    (void)fill;
    return true;
}
