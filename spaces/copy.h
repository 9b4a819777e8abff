// Copies boxes of bytes between any two places. Thread-safe.
#ifndef YOKE_SPACES_COPY_H
#define YOKE_SPACES_COPY_H

#include <yoke/status.h>

// Rows do not overlap, nor do layers.
struct copy_side {
    char *start;
    size_t row_pitch;
    size_t layer_pitch;
};

struct copy {
    struct copy_side to;
    struct copy_side from;
    size_t width;
    size_t rows;
    size_t layers;
};

// Is ordered as yoke_copy is, or yoke_copy_async.
yoke_status_t copy_box(struct copy copy, bool is_async);

#endif
