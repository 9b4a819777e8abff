// For a backend whose driver has no current device.
#include "adapters/backend/thread.h"

atomic_bool backend_threads_need_restoring;

ur_result_t backend_thread_use(struct backend_device *device) {
    (void)device;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_thread_call(struct backend_device *device,
                                ur_exp_enqueue_native_command_function_t function,
                                ur_queue_handle_t queue, void *data) {
    (void)device;
    function(queue, data);
    return UR_RESULT_SUCCESS;
}

void backend_thread_restore(void) {
}
