// Copies of rows and slices, which engines, kernels and images all come down to.
#ifndef YOKE_TEST_RIGS_AMD_HSA_BOX_H
#define YOKE_TEST_RIGS_AMD_HSA_BOX_H

#include <string.h>

// All in bytes.
struct box_side {
    char *start;
    size_t row_pitch;
    size_t slice_pitch;
};

struct box_copy {
    struct box_side to;
    struct box_side from;
    size_t row_bytes;
    size_t rows;
    size_t slices;
};

static inline void box_copy_run(const struct box_copy *copy) {
    for (size_t z = 0; z < copy->slices; z++) {
        for (size_t y = 0; y < copy->rows; y++) {
            memmove(copy->to.start + y * copy->to.row_pitch + z * copy->to.slice_pitch,
                    copy->from.start + y * copy->from.row_pitch + z * copy->from.slice_pitch,
                    copy->row_bytes);
        }
    }
}

#endif
