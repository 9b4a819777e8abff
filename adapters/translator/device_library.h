// The vendor's library of math and services, as bitcode.
#ifndef YOKE_TRANSLATOR_DEVICE_LIBRARY_H
#define YOKE_TRANSLATOR_DEVICE_LIBRARY_H

#include "adapters/translator/llvm.h"

// Links in the functions that the module calls, set for full accuracy and subnormal numbers.
void device_library_link(llvm_module module);

#endif
