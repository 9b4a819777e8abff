// Under YOKE_DEBUG or YOKE_VALIDATE, lists at exit what was never freed, by the line that made it.
// Thread-safe.
#ifndef YOKE_SPACES_LEAKS_H
#define YOKE_SPACES_LEAKS_H

#include "spaces/allocation.h"

// Counts a new allocation. Gives what its record keeps for leaks_forget, which may be null.
struct leak *leaks_note(const struct allocation *allocation);
void leaks_forget(struct leak *leak);

#endif
