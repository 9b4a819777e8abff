// What a code object's note says about its kernels, which HIP has no calls to ask. All functions
// are safe on any bytes, and give false, perhaps after appending, when the note does not say.
#ifndef YOKE_HIP_METADATA_H
#define YOKE_HIP_METADATA_H

#include "adapters/stream/parameter_sizes.h"
#include "util/bytes.h"
#include "util/text.h"

enum kernel_search {
    KERNEL_FOUND,
    KERNEL_ABSENT,
    KERNEL_UNKNOWN, // The list of kernels cannot be read.
};

// Appends each kernel's name and a semicolon.
bool metadata_kernel_names(struct bytes metadata, struct text *names);
enum kernel_search metadata_search(struct bytes metadata, const char *kernel_name);
// Appends the size of each parameter that a launch passes.
bool metadata_parameter_sizes(struct bytes metadata, const char *kernel_name,
                              struct parameter_sizes *sizes);
// Leaves `size` alone when the kernel requires none.
void metadata_required_group_size(struct bytes metadata, const char *kernel_name, uint32_t size[3]);
// Leaves `size` alone unless the note has a size that a GPU can have.
void metadata_wavefront_size(struct bytes metadata, const char *kernel_name, uint32_t *size);

#endif
