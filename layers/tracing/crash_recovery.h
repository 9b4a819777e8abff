// yoke-trace-rescuer waits beside a program with a timeline, and writes the line buffers out if
// the program ends without doing so. One thread at a time.
#ifndef YOKE_LAYERS_TRACING_CRASH_RECOVERY_H
#define YOKE_LAYERS_TRACING_CRASH_RECOVERY_H

// Its descriptors. Number 2 is the program's stderr.
enum {
    // A socket. A byte stops it, and an end with no byte is the program's.
    RECOVERY_PROGRAM = 0,
    RECOVERY_OUTPUT = 1,
    RECOVERY_BUFFERS = 3,
    RECOVERY_DESCRIPTOR_COUNT,
};

// Its argument when the output is a file of the layer's own.
#define RECOVERY_OWN_FILE "--own-file"

// Once the output is open. `folder` has that program's file, and ends with a slash.
void crash_recovery_start(const char *folder);
// Returns when the process, if there is one, has let go of the output.
void crash_recovery_stop(void);
// In a forked child, which must not keep its parent's process waiting.
void crash_recovery_disown(void);

#endif
