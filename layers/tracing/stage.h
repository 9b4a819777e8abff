// One thread's buffer for the lines of a timeline, which it fills without a lock or a system call.
//
// The buffer is a shared mapping of a blank part of the file, so what it holds outlives a crash,
// and the order of a timeline's events does not matter. When it is full it is copied to the end of
// the file and blanked. Reusing the same pages costs less than faulting new ones in.
#ifndef YOKE_LAYERS_TRACING_STAGE_H
#define YOKE_LAYERS_TRACING_STAGE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

// Starts as {0}. One thread at a time, except for stage_flush.
struct stage {
    char *bytes; // Null when there is nowhere to write.
    _Atomic size_t used;
    bool is_in_file; // Otherwise it is plain memory, as for a pipe.
    off_t offset;
};

// Before any stage is opened.
void stage_prepare(void);
// Leaves the file that it was in for the current output.
void stage_open(struct stage *stage);
// `lines` are whole lines.
void stage_add(struct stage *stage, const char *lines, size_t size);
// At the end of the output, writes what is not in the file yet.
void stage_flush(struct stage *stage);

// Appends lines to the output directly, with the padding that stages need.
void stage_bypass(const char *lines, size_t size);

#endif
