// One call on its way through the layer. It lives on the caller's stack.
#ifndef YOKE_LAYERS_TRACING_CALL_H
#define YOKE_LAYERS_TRACING_CALL_H

#include "layers/tracing/sampling.h"
#include "layers/tracing/state.h"

struct call {
    ur_function_t function;
    enum trace_mode mode;
    // The function's ur_*_params_t. The adapter gets whatever is stored through it.
    void *params;
    bool is_answered; // The layer has set `result`, and the call goes no further.
    ur_result_t result;
    uint64_t begin;
    uint64_t end;

    uint64_t xpti_instance;
    void *xpti_event;

    // For a command on a queue that is being timed; `queue` is null otherwise.
    struct timed_queue *queue;
    ur_event_handle_t **event_argument;
    ur_event_handle_t own_event;
    enum sampling sampling;

    // What one function's handlers keep from before the call to after it.
    union {
        struct {
            const ur_queue_properties_t *asked;
            ur_queue_properties_t given;
        } queue_properties;
        struct allocation *freed;
        struct {
            bool is_untimed; // The layer's property is in the place of these.
            const void *properties;
        } launch;
    };
};

// Such as ARGUMENT(call, usm_free, pMem).
#define ARGUMENT(call, function, name)                                                             \
    (*((const ur_##function##_params_t *)(call)->params)->p##name)

void call_begin(struct call *call, ur_function_t function, void *params);
// For a function that enqueues. `event_argument` is where its phEvent is, or null if that must stay
// as it is.
void call_begin_command(struct call *call, ur_function_t function, void *params,
                        ur_queue_handle_t queue, uint32_t wait_count,
                        const ur_event_handle_t *wait_list, ur_event_handle_t **event_argument);
// Returns the result for the client.
ur_result_t call_end(struct call *call, ur_result_t result);

// Generated: each function is call_begin, the next layer's function, and call_end.
extern const struct api_table tracing_table;

#endif
