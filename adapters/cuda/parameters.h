// Reads from a kernel's binary what the driver does not tell: its required group size and, before
// CUDA 12.4, its parameters.
#ifndef YOKE_CUDA_PARAMETERS_H
#define YOKE_CUDA_PARAMETERS_H

#include "adapters/backend/backend.h"
#include "adapters/stream/parameter_sizes.h"

// Appends the size of each parameter. False, with `sizes` left empty, when the binary does
// not say, as in a fatbin that has yet to be unpacked. Safe on any binary that passed the check.
bool cuda_read_parameter_sizes(const struct binary *binary, const char *symbol,
                               struct parameter_sizes *sizes);
// Leaves `size` alone when the binary names none.
void cuda_read_required_group_size(const struct binary *binary, const char *symbol,
                                   uint32_t size[3]);

#endif
