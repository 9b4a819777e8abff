// Runs another program, such as a compiler. No shell interprets its arguments. Thread-safe.
#ifndef YOKE_UTIL_PROCESS_H
#define YOKE_UTIL_PROCESS_H

#include "util/text.h"

// Appends the file that running `name` would start to `path`. Returns 0, or an errno.
int process_find(const char *name, struct text *path);

// Searches PATH for arguments[0]; `arguments` ends with null. The program reads `input` (null for
// none) on stdin, and its stdout and stderr are appended to `output` and `messages`, which may be
// one text. Returns its exit status, 128 plus the signal that ended it, or a negated errno when it
// could not start. Unaffected by how the caller's process treats SIGCHLD and SIGPIPE.
int process_run(const char *const *arguments, const struct text *input, struct text *output,
                struct text *messages);

#endif
