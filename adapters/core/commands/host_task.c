// The command that calls a client's function.
#include "adapters/core/commands/target.h"

ur_result_t core_enqueue_host_task_exp(struct target *target, ur_exp_host_task_function_t function,
                                       void *data,
                                       const ur_exp_host_task_properties_t *properties) {
    (void)properties;
    struct command command = {.kind = COMMAND_HOST_TASK, .host_task = {function, data}};
    return target_submit(target, &command, 1);
}
