// Runs another program, such as a compiler. Its arguments stay text. Thread-safe.
#ifndef YOKE_UTIL_PROCESS_H
#define YOKE_UTIL_PROCESS_H

#include "util/array.h"
#include "util/text.h"

// Starts as {0}, and does not own the strings.
struct command_line ARRAY_OF(const char *);

// Adds the strings up to the first null. The items then end with a null, which is not counted.
void command_line_add(struct command_line *line, const char *const *words);

// The same for the words of a text that has a zero byte after each.
void command_line_add_words(struct command_line *line, const struct text *words);

// Appends the file that running `name` would start to `path`. Returns 0, or an errno.
// An empty item of PATH is not the current folder.
int process_find(const char *name, struct text *path);

// Appends a line that changes when the program at `path` does, for a cache's key. Starting it to
// ask its version would cost more than a cache saves.
void process_add_identity(struct text *identity, const char *path);

// Appends the environment's variables that start with one of `prefixes`, which ends with null. A
// prefix such as "CPATH=" names one variable.
void process_add_variables(struct text *identity, const char *const *prefixes);

// Searches PATH for arguments[0]; `arguments` ends with null. The program reads `input` (null for
// none) on stdin, and its stdout and stderr are appended to `output` and `messages`, which may be
// one text. Returns its exit status, 128 plus the signal that ended it, or a negated errno when it
// could not be run, whatever this process does about SIGCHLD.
int process_run(const char *const *arguments, const struct text *input, struct text *output,
                struct text *messages);

// Runs the file arguments[0] to its end, and returns 0 or the errno of why it did not start. Its
// descriptor N is descriptors[N], which is private (see file.h), or -1 for this process's own N.
int process_run_on(const char *const *arguments, char *const *environment, const int *descriptors,
                   int descriptor_count);

#endif
