// Checks the items of a call's list, and gives them to its kernel.
#ifndef YOKE_SPACES_ARGUMENTS_H
#define YOKE_SPACES_ARGUMENTS_H

#include "spaces/kernel.h"

// These need the place's launch lock.

// Sets the call's arguments from index 0, and gives the index after them.
yoke_status_t arguments_set(const yoke_place_t *place, struct kernel *kernel,
                            const yoke_call_t_ *call, uint32_t *next);

yoke_status_t arguments_set_bounds(const yoke_place_t *place, const struct kernel *kernel,
                                   uint32_t index, const struct bounds *bounds,
                                   const struct recipe *recipe);

#endif
