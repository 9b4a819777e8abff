// One thread's buffer for the lines of a timeline, which it fills without a lock or a system call,
// and appends to the output when it is full. The order of a timeline's events does not matter.
//
// What a buffer holds outlives a crash, through crash_recovery.h. It is no mapping of the output,
// where a store raises SIGBUS once the file is cut short or the disk is full.
#ifndef YOKE_LAYERS_TRACING_LINE_BUFFER_H
#define YOKE_LAYERS_TRACING_LINE_BUFFER_H

#include <stddef.h>

// Starts as {0}. One thread at a time, except for line_buffer_flush.
struct line_buffer {
    struct line_buffer_memory *memory; // Null when memory ran out.
};

// The descriptor of the file that has all buffers, or -1. First called before any buffer is opened.
int line_buffers_file(void);

// Empties it, for a new output.
void line_buffer_open(struct line_buffer *buffer);
// `lines` are whole lines.
void line_buffer_add(struct line_buffer *buffer, const char *lines, size_t size);
// Writes the lines that are not in the output yet.
void line_buffer_flush(struct line_buffer *buffer);

// Appends lines to the output directly, with the padding that buffers need.
void line_buffer_bypass(const char *lines, size_t size);

#endif
