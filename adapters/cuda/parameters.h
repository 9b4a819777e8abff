// Reads from a kernel's image what the driver does not tell: its required group size and, before
// CUDA 12.4, its parameters.
#ifndef YOKE_CUDA_PARAMETERS_H
#define YOKE_CUDA_PARAMETERS_H

#include "adapters/backend/backend.h"
#include "adapters/stream/parameter_sizes.h"

// Appends the size of each parameter. False, with `sizes` left empty, when the image does
// not say, as in a fatbin that has yet to be unpacked. Safe on any image that passed the check.
bool cuda_read_parameter_sizes(const struct binary *image, const char *symbol,
                               struct parameter_sizes *sizes);
// Leaves `size` alone when the image names none.
void cuda_read_required_group_size(const struct binary *image, const char *symbol,
                                   uint32_t size[3]);

#endif
