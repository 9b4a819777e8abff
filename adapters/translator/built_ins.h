// Writes the built-ins that a program needs, as LLVM's text.
#ifndef YOKE_TRANSLATOR_BUILT_INS_H
#define YOKE_TRANSLATOR_BUILT_INS_H

#include "adapters/translator/template.h"

// A built-in that has no template is declared under this and its name, for the refusals to find.
#define MISSING_BUILT_IN_PREFIX "yoke.missing."

// Appends a definition of `symbol`. In `body`, a call of @NAME means the built-in that fits its
// types, which is appended too if it is new. A NAME that starts with two underscores is the
// vendor's.
void built_ins_define(struct text *output, const char *symbol, const char *result,
                      const char *parameters, const char *body);

// "float %a, i32 %b"
const char *built_ins_parameters(const struct signature *signature);

#endif
