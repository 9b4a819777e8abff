// Leaves out the kernels that cannot be translated faithfully.
#ifndef YOKE_TRANSLATOR_REFUSALS_H
#define YOKE_TRANSLATOR_REFUSALS_H

#include "adapters/translator/kernels.h"

// Once all is inlined: deletes each kernel that still uses something undefined, and writes a line
// of the log for every refused kernel. Stops if that leaves none.
void refusals_apply(llvm_module module, const struct kernels *kernels);

#endif
