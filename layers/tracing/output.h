// The file of YOKE_TRACE. Thread-safe. The first failure is reported on stderr, and everything
// after it is dropped.
#ifndef YOKE_LAYERS_TRACING_OUTPUT_H
#define YOKE_LAYERS_TRACING_OUTPUT_H

#include "util/trace_request.h"

#include <stdatomic.h>
#include <sys/types.h>

enum output_opening {
    OUTPUT_FAILED,
    OUTPUT_NEW,
    OUTPUT_CONTINUED, // This process wrote the file before an earlier urLoaderTearDown.
};

// Never overwrites what another process of the same run wrote.
enum output_opening output_open(const struct trace_request *request);
// In a forked child, lets go of the parent's file.
void output_disown(void);

// Whether it is a regular file of the layer's own, as against a pipe, a device or stderr.
bool output_is_file(void);
// Private, as file.h has it.
int output_descriptor(void);

// Appends the bytes whole or, in a file, not at all.
bool output_append(const void *bytes, size_t size);
// The same, but first tells `place` where they go.
bool output_append_noting(const void *bytes, size_t size, _Atomic off_t *place);
// Appends bytes that a later output_open takes back. A file gets them even after a failure, if it
// has room.
void output_end(const void *bytes, size_t size);

// Prints "yoke: message" on stderr, and raises no SIGPIPE.
void output_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
