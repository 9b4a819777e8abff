// Defines the built-ins that the reader has left as declarations.
#ifndef YOKE_TRANSLATOR_IMPORTS_H
#define YOKE_TRANSLATOR_IMPORTS_H

#include "adapters/translator/kernels.h"

// The name of the built-in that a symbol stands for, as the templates have it, or null.
const char *imports_built_in_name(const char *symbol);

// Appends LLVM's text, to link into the flat module.
void imports_define(llvm_module module, const struct kernels *kernels, struct text *output);

#endif
