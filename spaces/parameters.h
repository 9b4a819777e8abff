// The types of a launched kernel's parameters, read from its text, since drivers tell only their
// sizes. Keeps no state.
#ifndef YOKE_SPACES_PARAMETERS_H
#define YOKE_SPACES_PARAMETERS_H

#include "util/tokens.h"

#include <yoke/types.h>

#define MAX_PARAMETERS 32 // Of a portable kernel.

enum parameter_kind {
    PARAMETER_UNKNOWN, // A struct, or a type that a macro stands for.
    PARAMETER_NUMBER,
    PARAMETER_POINTER,
    PARAMETER_LOCAL,
};

struct parameter {
    enum parameter_kind kind;
    yoke_scalar_t scalar; // Of the number, or of what is pointed to.
    char name[48];
};

static inline bool starts_a_kernel(struct token token) {
    return token_is_among(token, "YOKE_KERNEL YOKE_GROUP_KERNEL YOKE_GRID_KERNEL");
}

// `texts` ends with null, and `parameters` starts as zeros. They stay unknown when a macro defines
// the kernel, or a text has #include or #if.
void parameters_read(const char *const *texts, const char *kernel,
                     struct parameter parameters[MAX_PARAMETERS]);

#endif
