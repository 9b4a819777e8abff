// Launching a kernel with the arguments that the caller gives. Thread-safe.
#ifndef YOKE_CORE_COMMANDS_LAUNCH_H
#define YOKE_CORE_COMMANDS_LAUNCH_H

#include "adapters/core/code/argument_store.h"
#include "adapters/core/commands/target.h"

// The client's side of a launch. The offset, the group size and the properties may be null.
struct launch_request {
    ur_kernel_handle_t kernel;
    uint32_t dimensions;
    const size_t *offset;
    const size_t *global_size;
    const size_t *group_size;
    const ur_kernel_launch_ext_properties_t *properties;
};

ur_result_t launch_submit(struct target *target, const struct launch_request *request,
                          struct launch_arguments *arguments);
ur_result_t launch_submit_stored(struct target *target, const struct launch_request *request,
                                 struct argument_store *store);

#endif
