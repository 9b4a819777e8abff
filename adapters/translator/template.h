// Finds and fills in the templates of built_ins/. docs/contributing/translator.md has their form.
#ifndef YOKE_TRANSLATOR_TEMPLATE_H
#define YOKE_TRANSLATOR_TEMPLATE_H

#include "adapters/translator/type.h"

#define MAX_PARAMETERS 10

// Parameters are %a, %b and so on.
struct signature {
    const char *name;
    struct type result;
    struct type parameters[MAX_PARAMETERS];
    unsigned count;
};

// The body of the target's first template that fits, or null.
const char *template_body(const struct signature *signature);
// The definitions of the variables that the target's templates use.
const char *template_variables(void);

// The files, one after another.
const char *templates_for_nvidia(void);
const char *templates_for_amd(void);

#endif
