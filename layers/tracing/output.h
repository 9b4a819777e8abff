// The file of YOKE_TRACE. Thread-safe. The first failure is reported on stderr, and everything
// after it is dropped.
#ifndef YOKE_LAYERS_TRACING_OUTPUT_H
#define YOKE_LAYERS_TRACING_OUTPUT_H

#include "util/trace_request.h"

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

// Appends the bytes whole or, in a file, not at all.
bool output_append(const void *bytes, size_t size);
// Appends bytes that a later output_open takes back. A file gets them even after a failure, if it
// has room.
void output_end(const void *bytes, size_t size);

// Appends whole pages to a file that holds whole pages, and maps them shared, or returns null. They
// are written first, so that a full disk is an error here and not a SIGBUS later.
void *output_append_mapped(const void *bytes, size_t size, off_t *offset);
bool output_overwrite(const void *bytes, size_t size, off_t offset);

// Writes at `offset`, or at the descriptor's position for -1. Returns 0 or an errno, and raises
// neither SIGPIPE nor SIGXFSZ.
int output_write_quietly(int descriptor, const void *bytes, size_t size, off_t offset);
// Prints "yoke: message" on stderr in the same way.
void output_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
