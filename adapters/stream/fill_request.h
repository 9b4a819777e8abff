// The one parameter of a binding's fill kernel. The kernel takes groups of at least 64 items in x,
// fewer than 2^27 items in x in all, and at most one group in y for each row.
#ifndef YOKE_STREAM_FILL_REQUEST_H
#define YOKE_STREAM_FILL_REQUEST_H

#include <stdint.h>

#define FILL_KERNEL_NAME "yoke_fill"
#define FILL_MAX_PERIOD 128
#define FILL_VECTOR_BYTES 16

struct fill_request {
    uint64_t to;
    uint64_t pitch;
    uint64_t width; // In bytes, and a multiple of the period.
    uint64_t height;
    uint32_t period;
    // The pattern, repeated so that a vector can be read in whole words from any place in it.
    unsigned char tile[FILL_MAX_PERIOD + FILL_VECTOR_BYTES + sizeof(uint32_t)];
};

_Static_assert(sizeof(struct fill_request) == 184, "the kernel spells this layout out");

#endif
