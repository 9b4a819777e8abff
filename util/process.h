// Runs another program, such as a compiler. No shell takes part. Thread-safe.
#ifndef YOKE_UTIL_PROCESS_H
#define YOKE_UTIL_PROCESS_H

#include "util/text.h"

// Appends the file that running `name` would start to `path`. Returns 0, or an errno.
// An empty item of PATH is not the current folder.
int process_find(const char *name, struct text *path);

// Appends a line that changes when the program at `path` does, for a cache's key. Starting it to
// ask its version would cost more than a cache saves.
void process_add_identity(struct text *identity, const char *path);

// Searches PATH for arguments[0]; `arguments` ends with null. The program reads `input` (null for
// none) on stdin, and its stdout and stderr are appended to `output` and `messages`, which may be
// one text. Returns its exit status, 128 plus the signal that ended it, or a negated errno when it
// could not start. A process that ignores SIGCHLD, or reaps every child, takes the status away. It
// then reads as 0, so callers also check that the program has made its output.
int process_run(const char *const *arguments, const struct text *input, struct text *output,
                struct text *messages);

#endif
