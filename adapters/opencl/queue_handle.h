// The driver's queues, of which some are kept for the next UR queue. Thread-safe.
#ifndef YOKE_OPENCL_QUEUE_HANDLE_H
#define YOKE_OPENCL_QUEUE_HANDLE_H

#include "adapters/opencl/queue.h"

// A handle with the queue's order and priority, for opencl_queue_handle_give.
ur_result_t opencl_queue_handle_take(const struct backend_queue *queue, bool keeps_times,
                                     cl_command_queue *handle);
// Waits for the handle's work.
void opencl_queue_handle_give(const struct backend_queue *queue, bool keeps_times,
                              cl_command_queue handle);

// Once the context has no queue.
void opencl_queue_handles_release(struct backend_context *context);

#endif
