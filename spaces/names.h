// Keeps the names of a program's code apart from those of the devices' languages. C lets it call a
// variable `half` or `new`, and a helper `length`; OpenCL C or C++ does not. One thread at a time.
#ifndef YOKE_SPACES_NAMES_H
#define YOKE_SPACES_NAMES_H

#include "util/array.h"
#include "util/span.h"

#include <stdio.h>

// Starts as {0}, and points into the texts that it has read.
struct names {
    struct ARRAY_OF(struct span) declared; // At file scope.
    bool has_unseen_uses; // Through a file, a macro or a target's own code. Then no name changes.
    bool has_pragma;      // Which may use a declared name. Then those do not.
};

// Every source of a kernel, and a loop's body, is read before any is written.
void names_read(struct names *names, const char *source);
void names_read_body(struct names *names, const char *code);
void names_deinit(struct names *names);

// Writes code with a prefix on each name that could clash. A kernel's name stays.
void names_write(const struct names *names, const char *code, FILE *out);

// Takes the prefixes out of a compiler's messages.
void names_restore(char *messages);

#endif
