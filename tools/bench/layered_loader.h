// A copy of Yoke's loader with layers of its own. A loader takes its layers once, when it starts,
// so one process needs several to time them in turns. All share the adapter.
#ifndef YOKE_BENCH_LAYERED_LOADER_H
#define YOKE_BENCH_LAYERED_LOADER_H

#include "util/error.h"
#include "util/text.h"

#define LAYERED_CALLS(CALL)                                                                        \
    CALL(urLoaderInit)                                                                             \
    CALL(urLoaderTearDown)                                                                         \
    CALL(urAdapterGet)                                                                             \
    CALL(urAdapterRelease)                                                                         \
    CALL(urPlatformGet)                                                                            \
    CALL(urDeviceGet)                                                                              \
    CALL(urContextCreate)                                                                          \
    CALL(urContextRelease)                                                                         \
    CALL(urQueueCreate)                                                                            \
    CALL(urQueueRelease)                                                                           \
    CALL(urQueueGetInfo)                                                                           \
    CALL(urQueueFinish)                                                                            \
    CALL(urEnqueueEventsWait)                                                                      \
    CALL(urEventRelease)

struct layer_choice {
    const char *name;
    bool validates;
    const char *trace_mode; // Or null.
};

struct layered_loader {
#define LAYERED_MEMBER(name) __typeof__(name) *(name);
    LAYERED_CALLS(LAYERED_MEMBER)
#undef LAYERED_MEMBER
    ur_queue_handle_t queues[2]; // In order.

    int copy; // The descriptor of the library's file, whose name must not be used again.
    bool is_started;
    struct text trace_path;
    ur_adapter_handle_t adapter;
    ur_context_handle_t context;
};

// Takes every layer's switch out of the environment.
void layered_loader_unset_layers(void);

// Changes the environment. The loader is to be closed even after a failure.
ur_result_t layered_loader_open(struct layered_loader *loader, const struct layer_choice *choice,
                                const char *adapter_path, ur_device_handle_t device);
// Removes the trace, and tells whether anything was in it.
bool layered_loader_close(struct layered_loader *loader);

#endif
