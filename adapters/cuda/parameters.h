// Reads a kernel's parameters from its image, for drivers that are too old to tell.
#ifndef YOKE_CUDA_PARAMETERS_H
#define YOKE_CUDA_PARAMETERS_H

#include "adapters/core/backend.h"

// Appends a uint32_t size for each parameter. False, with `sizes` left empty, when the image does
// not say, as in a fatbin with only compressed members. Safe on any image that passed the check.
bool cuda_read_parameter_sizes(const struct image *image, const char *symbol, struct text *sizes);

#endif
