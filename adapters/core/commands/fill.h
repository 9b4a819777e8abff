// Fills of any pattern, on any backend.
#ifndef YOKE_CORE_COMMANDS_FILL_H
#define YOKE_CORE_COMMANDS_FILL_H

#include "adapters/core/commands/target.h"

// The pattern need not divide the width: it goes on from one row into the next.
ur_result_t fill_submit(struct target *target, struct fill fill);

#endif
