// Modules and kernels, as queues need them.
#ifndef YOKE_LEVEL_ZERO_FUNCTION_H
#define YOKE_LEVEL_ZERO_FUNCTION_H

#include "adapters/level_zero/context.h"

struct backend_module {
    struct backend_context *context;
    struct backend_device *device;
    ze_module_handle_t handle;
    bool is_borrowed;
    bool needs_copy;                  // The handle may be another device's.
    _Atomic(ze_module_handle_t) copy; // Made for the first launch then.
};

// The handle whose kernels run on the module's device. Thread-safe.
ur_result_t module_for_launches(struct backend_module *module, ze_module_handle_t *handle);

// The last three parameters of an append.
struct ordering {
    ze_event_handle_t signal;
    uint32_t wait_count;
    ze_event_handle_t *waits;
};

// Any number of threads may launch one function, each on a list of its own. None waits for another.
ur_result_t kernel_append(ze_command_list_handle_t list, const struct launch *launch,
                          const struct ordering *ordering);

#endif
