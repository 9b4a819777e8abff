// One way to drive a device, which `yoke bench overhead` times beside the others. A function that
// fails has recorded why with fail(). Each thread has a stream of its own.
#ifndef YOKE_TOOLS_BENCH_IMPLEMENTATION_H
#define YOKE_TOOLS_BENCH_IMPLEMENTATION_H

#include "util/error.h"
#include "util/text.h"

#define STREAM_COUNT 8
// In a runtime this one is an out-of-order queue. The others are in order.
#define CHAIN_STREAM STREAM_COUNT

#define RECORDED_LAUNCHES 100
#define MAX_IMPLEMENTATIONS 3

enum launch_mode {
    LAUNCH_BARE,
    LAUNCH_CARRYING, // As bare, but one call takes the arguments too, as a driver's always does.
    LAUNCH_WITH_EVENT,
    LAUNCH_CHAINED, // With an event, and after the last launch's.
};

// The functions that it has no use for are null.
struct implementation {
    const char *name;
    char device[256];
    char library[1024];
    const struct other_process *process; // Null when it runs in this one.

    ur_result_t (*enter_thread)(struct implementation *self);
    ur_result_t (*allocate)(struct implementation *self, ur_usm_type_t type, size_t size,
                            void **memory);
    ur_result_t (*free)(struct implementation *self, ur_usm_type_t type, void *memory);
    // The next three use stream 0, and only the copy waits.
    ur_result_t (*copy)(struct implementation *self, void *to, const void *from, size_t size);
    ur_result_t (*fill)(struct implementation *self, void *to, const void *pattern,
                        size_t pattern_size, size_t size);
    ur_result_t (*saxpy)(struct implementation *self, size_t count, float a, const float *x,
                         float *y);
    // Sets the four arguments of a kernel of one item, which adds `step` to `*counter`.
    ur_result_t (*launch)(struct implementation *self, int stream, enum launch_mode mode,
                          uint32_t *counter, uint32_t step);
    // Records a chain of RECORDED_LAUNCHES such launches, once; and runs it on stream 0.
    ur_result_t (*record)(struct implementation *self, uint32_t *counter, uint32_t step);
    ur_result_t (*replay)(struct implementation *self);
    ur_result_t (*finish)(struct implementation *self, int stream);
    void (*destroy)(struct implementation *self);

    bool is_runtime;        // It is the start of a struct runtime.
    bool carries_arguments; // It has LAUNCH_CARRYING.
    size_t widest_pattern;  // What it fills with in place of a wider one. 0 for no limit.
};

// Each sets `implementation`, to be destroyed, even when it fails; it stays null only without
// memory. `cubin` gets the kernel that is launched, for the runtimes to launch the same one.
ur_result_t implementation_open_cuda(ur_device_handle_t device, struct text *cubin,
                                     struct implementation **implementation);
ur_result_t implementation_open_openmp(struct implementation **implementation);
// `cubin` is empty on any other device.
ur_result_t implementation_open_yoke(ur_device_handle_t device, const struct text *cubin,
                                     struct implementation **implementation);
// Another loader and adapter, on the device of the same name, or else on the first.
ur_result_t implementation_open_peer(const char *loader, const char *adapter,
                                     const char *device_name, const struct text *cubin,
                                     struct implementation **implementation);

#endif
