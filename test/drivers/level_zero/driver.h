// A Level Zero driver for tests, which the real loader opens through ZE_ENABLE_ALT_DRIVERS. It
// shows two GPUs, runs their SPIR-V on an OpenCL CPU runtime with Intel's USM extension, and
// executes lists asynchronously, out of order wherever the specification allows it. What the
// specification forbids, and a real driver would not notice, it refuses with a line on stderr.
//
// YOKE_TEST_LEVEL_ZERO_DRIVER=old makes it a driver of API 1.1: no extension, no in-order list, and
// no access between the devices, of which the second has no cooperative engine.
// YOKE_TEST_LEVEL_ZERO_HIGH_ADDRESSES=1 puts device memory in the upper half of the address space,
// as Intel's driver does. Kernels then reach it only through their arguments, not through pointers
// that they find in memory.
// YOKE_TEST_LEVEL_ZERO_CLOCK_BITS is the width of kernels' timestamps, and
// YOKE_TEST_LEVEL_ZERO_MEMORY_MIB the size of each device's memory, of which one allocation may
// take half.
#ifndef YOKE_TEST_LEVEL_ZERO_DRIVER_H
#define YOKE_TEST_LEVEL_ZERO_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300

#include "adapters/level_zero/api.h"
#include "test/drivers/level_zero/counters.h"
#include "util/list.h"
#include "util/numbers.h"
#include "util/text.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdatomic.h>

#define REQUIRED(name, ...) ze_result_t driver_##name(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "adapters/level_zero/symbols.def"
#undef OPTIONAL
#undef REQUIRED

#define DEVICE_COUNT 2
#define TILE_COUNT 2 // Of the first device, unless the driver is old.
#define ENGINES_PER_GROUP 2

#define LARGEST_PATTERN 16
#define LARGEST_GROUP 1024
#define LOCAL_MEMORY_BYTES 65536
#define SUB_GROUP_SIZE 16
#define SUBSLICE_THREADS 128
#define TICK_NANOSECONDS 52

enum queue_group {
    GROUP_COPY,
    GROUP_COMPUTE,
    GROUP_COOPERATIVE,
};

struct _ze_device_handle_t {
    uint32_t queue_group_count;
    atomic_size_t used_bytes;
};

struct _ze_context_handle_t {
    atomic_int children;
};

struct _ze_event_handle_t {
    ze_event_pool_handle_t pool;
    ze_context_handle_t context;
    uint32_t index;
    enum {
        EVENT_CLEAR,
        EVENT_PENDING,
        EVENT_SIGNALLED
    } state;
    bool is_counter; // An in-order list has signalled it, which Intel's driver never forgets.
    uint32_t waiters;
    ze_result_t outcome;
    ze_kernel_timestamp_data_t times;
};

// Constant once the driver has started, apart from the lock.
struct driver_state {
    bool is_old;
    uintptr_t high_bits; // Of a device address, above those of the host's address for it.
    uint32_t clock_bits;
    size_t memory_bytes;
    size_t allocation_limit; // Unless it is relaxed.
    uint32_t cores;          // As many groups as this really run at once.
    struct _ze_device_handle_t devices[DEVICE_COUNT + TILE_COUNT];

    cl_platform_id platform;
    cl_device_id device;
    cl_context context;

    // Guards events, lists and allocations. Any change to the first two is broadcast.
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

extern struct driver_state driver;

#define OPENCL_EXTENSION(name)                                                                     \
    ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(driver.platform, #name))

// Reports a broken rule, and gives `code`.
ze_result_t violation(ze_result_t code, const char *function, const char *rule);

#define RULE(condition, code)                                                                      \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return violation(ZE_RESULT_ERROR_##code, __func__, #condition);                        \
        }                                                                                          \
    } while (0)
#define TYPED(structure, type)                                                                     \
    RULE((structure)->stype == ZE_STRUCTURE_TYPE_##type, INVALID_ARGUMENT)

// Zeroed memory. A test that runs out of it ends.
void *allocate(size_t size);

// The end of a call that lists `available` things: how many to write, given the caller's count.
uint32_t settle_count(uint32_t *count, const void *array, uint32_t available);

// The devices' counter, cut to `bits`.
uint64_t device_ticks(uint32_t bits);

// With the lock: waits for a change, and gives false once clock_now() has passed `deadline`.
bool await_change(uint64_t deadline);
uint64_t deadline_after(uint64_t timeout);

// The device itself, or the one that it is a tile of.
static inline ze_device_handle_t root_of(ze_device_handle_t device) {
    return device < &driver.devices[DEVICE_COUNT] ? device : &driver.devices[0];
}

// Where the host has the bytes of a device address, or of its own.
static inline void *host_address(const void *address) {
    return (void *)((uintptr_t)address & ~driver.high_bits);
}

// With the lock: whether the address is in an allocation, or in mapped virtual memory.
bool memory_is_allocated(const void *address);
bool memory_is_mapped(const void *address);
// With the lock.
bool module_has_variable_at(const void *address);
// With the lock: whether the range is the host's own, or within an allocation that the device may
// use.
bool memory_is_reachable(ze_device_handle_t device, const void *start, size_t size);
// With the lock: whether a kernel on the device could follow the pointer that is stored at `place`.
// Another card's memory must have been made resident on the device for that.
bool memory_can_follow(ze_device_handle_t device, const void *place);
// With the lock: whether the address is in an allocation that needed the relaxed limit.
bool memory_is_large(const void *address);
// With the lock: whether an unfinished copy or fill starts in the range.
bool lists_use_memory(const void *start, size_t size);
// With the lock: regular lists that name this memory or kernel can be replayed no more. False when
// one of them is running.
bool regular_lists_lose(const void *start, size_t size);

// The OpenCL image or sampler behind the handle that is stored at `value`, or null when it is none.
void *opencl_object_at(const void *value);

// A kernel with its state as it was at an append.
struct dispatch {
    ze_kernel_handle_t kernel;
    cl_kernel copy;
    ze_device_handle_t device;
    const void *first_argument; // If it has the size of a pointer.
    bool cooperative;
    bool is_detached;
    size_t offset[3];
    size_t global_size[3];
    size_t group_size[3];
};

ze_result_t dispatch_prepare(ze_kernel_handle_t kernel, ze_device_handle_t device,
                             const ze_group_count_t *groups, bool cooperative,
                             struct dispatch *dispatch);
// Returns once the kernel has ended.
ze_result_t dispatch_run(const struct dispatch *dispatch, cl_command_queue queue);
// From now on the kernel may be destroyed first.
void dispatch_detach(struct dispatch *dispatch);
void dispatch_deinit(struct dispatch *dispatch);

struct _ze_module_handle_t {
    ze_context_handle_t context;
    ze_device_handle_t device;
    struct text spirv;
    cl_program program;
    char *names; // Each ends with a zero byte, and an empty one ends them all.
    atomic_int kernels;
    bool is_for_large_blocks;
    bool has_imports; // It has no kernels until it is linked.
};

#endif
