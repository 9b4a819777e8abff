// Images, as packed pixels in the memory that HIP gives them.
#ifndef YOKE_TEST_RIGS_AMD_HSA_IMAGE_H
#define YOKE_TEST_RIGS_AMD_HSA_IMAGE_H

#include "test/rigs/amd/hsa/box.h"
#include "test/rigs/amd/hsa/mock.h"

// What an image's handle points to, and so what a kernel is given for it.
struct image {
    char *pixels;
    size_t pixel_size;
    size_t extent[3];
    bool has_layers_of_rows; // They count as rows here. Kernels name one by y or by z.
};

// The place of a region's first pixel. A region that leaves the image is a fault.
struct box_side image_locate(const struct image *image, const int32_t origin[3],
                             const int32_t size[3]);

#endif
