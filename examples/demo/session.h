// One device made ready for the demo: a queue, the built kernels and two arrays.
#ifndef DEMO_SESSION_H
#define DEMO_SESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <ur_api.h>

struct session {
    ur_adapter_handle_t adapter;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    ur_program_handle_t program;
    ur_kernel_handle_t saxpy;
    ur_kernel_handle_t sum;
    size_t group_size;
    size_t count;  // Of four-byte elements in each array.
    void *x;       // Device USM.
    void *y;       // Device USM.
    void *staging; // As large, in ordinary memory.
};

// Makes the enclosing function give false, after a message, when a call fails.
#define CHECK(session, call)                                                                       \
    do {                                                                                           \
        if (!session_check((session), (call), #call)) {                                            \
            return false;                                                                          \
        }                                                                                          \
    } while (0)

bool session_check(const struct session *session, ur_result_t result, const char *call);

// Why the demo cannot run on the device, or null when it can.
const char *session_obstacle(const struct session *session);

// Starts from `adapter` and `device`. The session is to be closed even after a failure.
bool session_open(struct session *session);
void session_close(struct session *session);

#endif
