// Facts about the scalar types.
#ifndef YOKE_SPACES_SCALAR_H
#define YOKE_SPACES_SCALAR_H

#include <yoke/types.h>

// As kernels spell a scalar, and else "a struct".
const char *scalar_name(yoke_scalar_t scalar);
// 0 for YOKE_NOT_SCALAR.
size_t scalar_size(yoke_scalar_t scalar);

#endif
