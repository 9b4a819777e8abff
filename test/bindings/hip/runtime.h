// Tests of the HIP adapter where AMD's runtime differs from what its documents promise. They run on
// the HIP front and on the rigs alike, so none needs a kernel's result. This is the runtime itself,
// as a program that also uses HIP sees it.
#ifndef YOKE_TEST_BINDINGS_HIP_RUNTIME_H
#define YOKE_TEST_BINDINGS_HIP_RUNTIME_H

#include "test/conformance/fixture/fixture.h"
#include "test/drivers/hip/api.h"

// A function of the library that the adapter has opened: HIP(hipFree)(pointer).
#define HIP(name) ((__typeof__(name) *)hip_symbol(#name))
// The same for the compiler, which the adapter opens at its first build.
#define HIPRTC(name) ((__typeof__(name) *)hiprtc_symbol(#name))

void *hip_symbol(const char *name);
void *hiprtc_symbol(const char *name);

#endif
