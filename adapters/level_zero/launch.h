// Tells a kernel its arguments, and appends it.
#ifndef YOKE_LEVEL_ZERO_LAUNCH_H
#define YOKE_LEVEL_ZERO_LAUNCH_H

#include "adapters/level_zero/function.h"

// The last three parameters of an append.
struct ordering {
    ze_event_handle_t signal;
    uint32_t wait_count;
    ze_event_handle_t *waits;
};

// Any number of threads may launch one function, each on a list of its own. None waits for another.
ur_result_t launch_append(ze_command_list_handle_t list, const struct launch *launch,
                          const struct ordering *ordering);

#endif
