// Reads SPIR-V with Khronos's program, as one module for SPIR in which built-ins are calls.
#ifndef YOKE_TRANSLATOR_READ_H
#define YOKE_TRANSLATOR_READ_H

#include "adapters/translator/llvm.h"

// Gives `program`, or a new one for null, with the SPIR-V linked in.
llvm_module read_spirv(llvm_module program, const struct text *spirv);

#endif
