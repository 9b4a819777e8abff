// The driver calls of one submission, each of which runs after the one before it. The queue's lock
// is held for as long as a chain exists.
#ifndef YOKE_OPENCL_CALL_CHAIN_H
#define YOKE_OPENCL_CALL_CHAIN_H

#include "adapters/opencl/queue.h"

struct call_chain {
    struct backend_queue *queue;
    cl_command_queue handle;
    const struct opencl_extensions *call;
    bool records;     // Whether the next call makes an event.
    bool has_begun;   // Whether the driver has taken any call.
    bool follows_all; // Whether a marker with no wait list is to wait for all earlier work.
    bool keeps_first; // Whether the next event is kept in `first` too.

    // What the next call waits for.
    cl_uint wait_count;
    const cl_event *waits;

    // The chain owns these. `last` is the latest call's event, or null when it made none.
    cl_event first;
    cl_event last;
    cl_event next;
};

// The last three arguments of any clEnqueue call, whose status then goes to opencl_chain_advance.
#define CHAIN_LINK(chain)                                                                          \
    (chain)->wait_count, (chain)->waits, (chain)->records ? &(chain)->next : NULL

static inline ur_result_t opencl_chain_advance(struct call_chain *chain, cl_int status,
                                               const char *action) {
    ASSERT_LOCKED(&chain->queue->lock);
    TRY(opencl_check(status, action));
    chain->has_begun = true;
    if (chain->last) {
        clReleaseEvent(chain->last);
    }
    chain->last = chain->records ? chain->next : NULL;
    if (chain->keeps_first) {
        chain->keeps_first = false;
        chain->first = chain->last;
        clRetainEvent(chain->first);
    }
    chain->wait_count = chain->queue->is_in_order ? 0 : 1;
    chain->waits = chain->queue->is_in_order ? NULL : &chain->last;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_add_marker(struct call_chain *chain);
ur_result_t opencl_host_task(struct call_chain *chain, const struct host_task *task);
ur_result_t opencl_launch(struct call_chain *chain, const struct launch *launch);
ur_result_t opencl_copy(struct call_chain *chain, const struct copy *copy);
ur_result_t opencl_copy_image(struct call_chain *chain, struct image_copy copy);
ur_result_t opencl_fill(struct call_chain *chain, const struct fill *fill);
// Adds nothing to the chain where the memory cannot move.
void opencl_prefetch(struct call_chain *chain, const struct hint *hint);

#endif
