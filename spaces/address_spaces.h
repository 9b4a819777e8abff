// In OpenCL C 1.2, a pointer without YOKE_GLOBAL or YOKE_LOCAL reaches only an item's own
// variables. This gives such pointers the space of what they are set to. Keeps no state.
#ifndef YOKE_SPACES_ADDRESS_SPACES_H
#define YOKE_SPACES_ADDRESS_SPACES_H

#include "util/text.h"

// Appends a whole source for OpenCL C, with its lines' numbers as they were. A helper gets an
// overload for each choice of its parameters' spaces, and a variable takes its initialiser's. Not
// every overload need make sense, so this is for code that does not compile as it is.
void address_spaces_infer(const char *source, struct text *inferred);

#endif
