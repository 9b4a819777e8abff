// Command lists, and the threads that execute the immediate ones.
#ifndef YOKE_TEST_LEVEL_ZERO_COMMAND_LIST_H
#define YOKE_TEST_LEVEL_ZERO_COMMAND_LIST_H

#include "test/drivers/level_zero/driver.h"

struct region {
    char *start; // Null when the operation has no such side.
    size_t row_pitch;
    size_t slice_pitch;
    ze_image_handle_t image; // In place of memory, for an image copy.
    size_t origin[3];
};

struct operation {
    struct list link;
    enum {
        OPERATION_BARRIER,
        OPERATION_COPY,
        OPERATION_FILL,
        OPERATION_HINT,
        OPERATION_IMAGE_COPY,
        OPERATION_SEMAPHORE_SIGNAL,
        OPERATION_SEMAPHORE_WAIT,
        OPERATION_LAUNCH,
        OPERATION_REPLAY
    } kind;
    bool started;
    ze_event_handle_t signal;
    uint32_t wait_count;
    ze_event_handle_t *waits;

    struct region to;
    struct region from;
    size_t width; // In bytes.
    size_t height;
    size_t depth;
    char *early_bytes;   // Null, or the source as it was during the call.
    const void *pattern; // Read as late as the specification allows.
    size_t pattern_size;
    struct dispatch dispatch;
    ze_command_list_handle_t replayed;
    ze_external_semaphore_ext_handle_t semaphore;
    uint64_t semaphore_value;
};

struct worker {
    ze_command_list_handle_t list;
    pthread_t thread;
    cl_command_queue queue;
    // Runs a kernel on this thread. While it waits for the other queue, the OpenCL runtime may give
    // it any list's kernel, even one that waits for the host.
    cl_command_queue local_queue;
};

struct _ze_command_list_handle_t {
    struct list link;
    ze_context_handle_t context;
    ze_device_handle_t device;
    enum queue_group group;
    bool in_order;
    atomic_bool in_call;
    struct recording *recording; // A regular list has this, and none of the rest.
    bool closing;
    ze_result_t outcome;    // Of the first operation that failed.
    struct list operations; // The unfinished ones, oldest first.
    // In order: the event of the latest operation that has ended, until a wait for the list.
    ze_event_handle_t last_signal;
    // The first takes the oldest operation that may run. The second, where the list is not in
    // order, takes the newest, so that a missing dependency shows.
    struct worker workers[2];
};

// Checks the operation's events and memory, and queues a copy of it.
ze_result_t command_list_append(ze_command_list_handle_t list, const struct operation *operation,
                                ze_event_handle_t signal, uint32_t wait_count,
                                ze_event_handle_t *waits);

// Whether a list may still wait for the event that it has just signalled, as Intel's in-order ones
// do.
bool command_lists_linger_on(ze_event_handle_t event);

// These return once the work has ended.
ze_result_t operation_run(const struct operation *operation, const struct worker *worker);
ze_result_t image_copy_run(const struct operation *copy, cl_command_queue queue);
void semaphore_operation_run(const struct operation *operation);
ze_result_t regular_list_run(ze_command_list_handle_t list, const struct worker *worker);

// With the lock. The list takes over the operation's dispatch.
ze_result_t regular_list_add(ze_command_list_handle_t list, const struct operation *operation);
ze_result_t regular_list_reset(ze_command_list_handle_t list);
ze_result_t regular_list_destroy(ze_command_list_handle_t list);

#endif
