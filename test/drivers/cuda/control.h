// What a test can ask of the simulated CUDA driver. Open libcuda.so.1, and dlsym
// SIMULATOR_CONTROL_SYMBOL for a `const struct simulator_control`; a real driver has none.
// Everything is thread-safe, works before cuInit, and counts as no driver call.
#ifndef YOKE_TEST_DRIVERS_CUDA_CONTROL_H
#define YOKE_TEST_DRIVERS_CUDA_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIMULATOR_CONTROL_SYMBOL "yoke_simulator_control"
#define SIMULATOR_MAX_DEVICES 8
#define SIMULATOR_MAX_PARAMETER_BYTES 32764
// A real stream also blocks its caller once a few thousand commands are pending.
#define SIMULATOR_QUEUE_DEPTH 4096

struct simulator_census {
    bool has_context[SIMULATOR_MAX_DEVICES];
    size_t device_bytes[SIMULATOR_MAX_DEVICES];
    size_t contexts;
    size_t streams;
    size_t events;
    size_t modules;
    size_t graphs; // And their executables.
    size_t allocations;
    size_t imports; // Of memory, and of semaphores.
    // Objects that were still alive when their context, which had no fault, was destroyed.
    size_t abandoned;
};

struct launch_shape {
    unsigned grid[3];
    unsigned block[3];
    unsigned cluster[3]; // All 0 for none.
    unsigned shared_bytes;
    bool cooperative;
};

struct simulator_launch {
    char function[512];
    int device;
    struct launch_shape shape;
    size_t argument_size;
    unsigned char arguments[SIMULATOR_MAX_PARAMETER_BYTES]; // Laid out as the kernel sees them.
};

struct simulator_view;

struct simulator_failure {
    // Of the functions that count, such as "cuMemAlloc". "cu" is all, and null is all but those
    // that free or destroy.
    const char *prefix;
    uint64_t skipped; // How many calls to them succeed first.
    int result;       // A CUresult; 0 ends the failures.
    bool lasting;
};

struct simulator_control {
    // Calls so far to the functions whose names start with `prefix`.
    uint64_t (*calls)(const char *prefix);
    void (*census)(struct simulator_census *census);

    // Replaces the planned failure. A call that fails this way does nothing else.
    void (*plan_failure)(const struct simulator_failure *failure);
    // How many calls the current plan has failed.
    uint64_t (*failures)(void);
    // The next kernel that is launched ends with this CUresult, which sticks to its context.
    void (*plant_fault)(int result);
    // The next kernel that ends has printed this text, which lives for good.
    void (*plant_output)(const char *text);

    // Kernels launched from now on take exactly this long on the device's clock. 0 measures them.
    void (*set_kernel_time)(uint64_t nanoseconds);
    // While paused, streams accept work and start none.
    void (*pause)(bool paused);
    // Returns when the work that all streams have now has ended.
    void (*wait_for_devices)(void);
    // Does now what the driver's exit handler does: later calls give CUDA_ERROR_DEINITIALIZED.
    void (*shut_down)(void);

    // Copies the latest launch that the driver accepted; false when there was none.
    bool (*last_launch)(struct simulator_launch *launch);
    // Whether the latest prefetch that the driver accepted was to the host.
    bool (*has_prefetched_to_host)(void);
    // False when the device has no such object.
    bool (*find_view)(int device, bool is_texture, uint64_t number, struct simulator_view *view);
};

#endif
