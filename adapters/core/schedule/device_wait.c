// Waiting for a device's queues in every context. A driver's own call would also wait for other
// libraries' work, and spoil their captures.
#include "adapters/core/base/context.h"
#include "adapters/core/schedule/retire.h"

struct device_wait {
    ur_device_handle_t device;
    ur_result_t result;
    struct error failure;
};

static void wait_in_context(ur_context_handle_t context, void *data) {
    struct device_wait *wait = data;
    ur_result_t result = retire_wait_for_device(context, wait->device);
    if (result != UR_RESULT_SUCCESS) {
        wait->result = result;
        wait->failure = *error_last();
    }
}

ur_result_t core_device_wait_exp(ur_device_handle_t device) {
    struct device_wait wait = {.device = device};
    context_visit_all(wait_in_context, &wait);
    if (wait.result != UR_RESULT_SUCCESS) {
        *error_last() = wait.failure;
    }
    return wait.result;
}
