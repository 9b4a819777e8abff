// Makes every pointer of a module for SPIR generic.
//
// Pointers then keep the 64 bits that the program's structs have for them, whatever the target's
// own are, and LLVM finds their address spaces again from the variables and the kernels'
// parameters.
#ifndef YOKE_TRANSLATOR_FLATTEN_H
#define YOKE_TRANSLATOR_FLATTEN_H

#include "adapters/translator/llvm.h"

// Gives a new module. Only the variables that the host may reach stay external.
llvm_module flatten(llvm_module module);

// Moves private memory to where AMD has it. That comes after inlining, which adds some.
void flatten_place_private_memory(llvm_module module);

#endif
