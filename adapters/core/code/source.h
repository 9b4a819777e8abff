// Portable source: build options, and compiling through the kernel cache. Thread-safe.
#ifndef YOKE_CORE_CODE_SOURCE_H
#define YOKE_CORE_CODE_SOURCE_H

#include "adapters/backend/backend.h"

#define SOURCE_SIZE_LIMIT ((size_t)64 << 20)

// Makes the text for source_compile from a client's `size` bytes. `file_name` may be null.
ur_result_t source_prepare(const char *bytes, size_t size, const char *file_name,
                           struct text *source);

// `options` is split at spaces, with quotes and backslashes as in a shell.
ur_result_t source_compile(struct backend_context *context, struct backend_device *device,
                           const char *source, const char *options, struct text *binary,
                           struct text *log);

#endif
