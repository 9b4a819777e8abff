// The rescuer: a process that waits beside a program with a timeline, and writes the stages out if
// the program ends without doing so. One thread at a time.
#ifndef YOKE_LAYERS_TRACING_CRASH_RECOVERY_H
#define YOKE_LAYERS_TRACING_CRASH_RECOVERY_H

// Its descriptors. Number 2 is the program's stderr.
enum {
    // A socket. A byte dismisses it, and an end with no byte is the program's.
    RESCUE_PROGRAM = 0,
    RESCUE_OUTPUT = 1,
    RESCUE_STAGES = 3,
    RESCUE_DESCRIPTOR_COUNT,
};

// Its argument when the output is a file of the layer's own.
#define RESCUE_OWN_FILE "--own-file"

// Once the output is open. `folder` has the rescuer's file, and ends with a slash.
void rescue_start(const char *folder);
// Returns when the rescuer, if there is one, has let go of the output.
void rescue_dismiss(void);
// In a forked child, which must not keep the parent's rescuer waiting.
void rescue_disown(void);

#endif
