// The formats of a kernel's printf. Keeps no state.
#ifndef YOKE_SPACES_FORMATS_H
#define YOKE_SPACES_FORMATS_H

// OpenCL lacks the lengths ll, j, t and z, and CUDA the last three. All have 64 bits, so each
// becomes l, in place.
void formats_make_portable(char *source);

#endif
