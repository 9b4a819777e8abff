// The backend interface: the driver's state on a client's thread. Where a driver has a current
// device, one that the client chose is current again when a call returns; else the call's own
// device stays current. This is the optional feature `thread`.
#ifndef YOKE_BACKEND_THREAD_H
#define YOKE_BACKEND_THREAD_H

#include "adapters/backend/device.h"

#include <stdatomic.h>

// For a call that uses the device without calling the driver. Fails when the device is lost.
ur_result_t backend_thread_use(struct backend_device *device);

// Runs a client's function, which may call the API, with the device current throughout.
ur_result_t backend_thread_call(struct backend_device *device,
                                ur_exp_enqueue_native_command_function_t function,
                                ur_queue_handle_t queue, void *data);

// Ends each call once the flag is set.
extern atomic_bool backend_threads_need_restoring __attribute__((visibility("hidden")));
void backend_thread_restore(void);

#endif
