// For a driver whose buffers are only addresses.
#include "adapters/backend/native.h"

ur_result_t backend_buffer_export(struct backend_context *context, struct backend_device *device,
                                  const struct memory_block *block, ur_native_handle_t *native) {
    (void)context, (void)device;
    *native = (ur_native_handle_t)block->pointer;
    return UR_RESULT_SUCCESS;
}
