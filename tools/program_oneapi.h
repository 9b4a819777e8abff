// Lets this process see the Level Zero adapter that another program gets under `yoke run`.
#ifndef YOKE_TOOLS_PROGRAM_ONEAPI_H
#define YOKE_TOOLS_PROGRAM_ONEAPI_H

#include "util/text.h"

// Fills an empty text with the folder of the oneAPI that `program` starts with. It stays empty for
// a script, and for a program that is built on Yoke or opens libsycl later.
void program_oneapi_find(const char *program, struct text *folder);

// Sets YOKE_LEVEL_ZERO_ADAPTER to that folder, unless it is empty or the user has chosen otherwise.
// Returns whether it did; program_oneapi_leave() then undoes it.
bool program_oneapi_enter(const char *folder);
void program_oneapi_leave(void);

#endif
