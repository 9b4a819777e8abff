// SPIR-V, through yoke-translate and the kernel cache. Thread-safe.
#ifndef YOKE_STREAM_TRANSLATE_H
#define YOKE_STREAM_TRANSLATE_H

#include "adapters/stream/device.h"

// COMPILER_NOT_AVAILABLE, with what is missing and the cure, unless SPIR-V can be translated now.
ur_result_t translate_check(const struct backend_device *device);

// Links the request's binaries, which are all SPIR-V, into one for the device. Fills the empty
// `code` and `log`. The log says why a build failed, or why a kernel was left out.
ur_result_t translate(const struct backend_device *device, const struct module_request *request,
                      struct text *code, struct text *log);

// PROGRAM_BUILD_FAILURE, with the reason, if the log says that the kernel was left out.
ur_result_t translate_check_kernel(const struct text *log, const char *symbol);

#endif
