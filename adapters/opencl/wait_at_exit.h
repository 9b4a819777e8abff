// CPU drivers crash at exit when work is pending: Intel's on an out-of-order queue, and PoCL while
// it compiles a kernel for its launch. So exit waits for the work, for a while. Thread-safe.
#ifndef YOKE_OPENCL_WAIT_AT_EXIT_H
#define YOKE_OPENCL_WAIT_AT_EXIT_H

#include "adapters/opencl/queue.h"

// All ignore the queues of other kinds of device.
void opencl_exit_wait_add(struct backend_queue *queue);
void opencl_exit_wait_remove(struct backend_queue *queue);
// For a thread that gives the queue work, and may be the one to call exit.
void opencl_exit_wait_note_thread(const struct backend_queue *queue);

#endif
