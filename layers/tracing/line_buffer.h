// One thread's buffer for the lines of a timeline, which it fills without a lock or a system call,
// and appends to the output when it is full. The order of a timeline's events does not matter.
//
// What a stage holds outlives a crash, through the rescuer. It is no mapping of the output, where a
// store raises SIGBUS once the file is cut short or the disk is full.
#ifndef YOKE_LAYERS_TRACING_LINE_BUFFER_H
#define YOKE_LAYERS_TRACING_LINE_BUFFER_H

#include <stddef.h>

// Starts as {0}. One thread at a time, except for stage_flush.
struct stage {
    struct stage_memory *memory; // Null when memory ran out.
};

// The descriptor of the file that has all stages, or -1. First called before any stage is opened.
int stages_file(void);

// Empties it, for a new output.
void stage_open(struct stage *stage);
// `lines` are whole lines.
void stage_add(struct stage *stage, const char *lines, size_t size);
// Writes the lines that are not in the output yet.
void stage_flush(struct stage *stage);

// Appends lines to the output directly, with the padding that stages need.
void stage_bypass(const char *lines, size_t size);

#endif
