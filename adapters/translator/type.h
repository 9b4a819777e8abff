// The types that built-ins take, by their names in LLVM's text: void, ptr, numbers and vectors of
// numbers. A pointer has no address space.
#ifndef YOKE_TRANSLATOR_TYPE_H
#define YOKE_TRANSLATOR_TYPE_H

#include "adapters/translator/llvm.h"

#define SAMPLER_TYPE "target(\"spirv.Sampler\")"
// Stands for an array of images, sampled or not. SPIR-V has no vector of one element.
#define IMAGE_ARRAY_TYPE "<1 x i64>"

struct type {
    const char *name;    // "<4 x float>"
    const char *element; // "float"; the name, for a scalar.
    unsigned count;      // Of elements.
    unsigned bits;       // Of an element; 0 for void.
    bool is_vector;
};

struct type type_named(const char *name);
struct type type_vector(unsigned count, const char *element);
// What stands for the opaque type, such as an image, that `text` starts with. Null for none.
const char *type_for_opaque(const char *text);
// False for any other kind of type.
bool type_read(llvm_type source, struct type *type);

bool type_is_pointer(struct type type);
// `pattern` is one or more of these, with bars between: a type's name; int; real, for float or
// double; fp, for those or half; * for any number; or one of them in brackets, for a vector.
bool type_matches(struct type type, const char *pattern);

#endif
