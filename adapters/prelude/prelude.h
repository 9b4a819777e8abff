// The texts that turn portable source (docs/kernels.md) into each target's language. A backend puts
// one before the user's source. Each is self-contained, ends with a newline, and lives for good.
#ifndef YOKE_PRELUDE_PRELUDE_H
#define YOKE_PRELUDE_PRELUDE_H

const char *prelude_host(void);   // C11, for gcc or clang.
const char *prelude_cuda(void);   // For NVRTC; needs no headers and no options.
const char *prelude_hip(void);    // For hiprtc; likewise.
const char *prelude_opencl(void); // OpenCL C 1.2. A cooperative grid is one group.
const char *prelude_spirv(void);  // OpenCL C 1.2 for clang's spir64 target and llvm-spirv.

#endif
