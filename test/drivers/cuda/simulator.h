// The simulated driver's state. One lock guards all of it: a call holds it from ENTER until it
// returns, except while it waits, and a stream's thread drops it while an operation runs.
#ifndef YOKE_TEST_DRIVERS_CUDA_SIMULATOR_H
#define YOKE_TEST_DRIVERS_CUDA_SIMULATOR_H

#include "test/drivers/cuda/control.h"
#include "test/drivers/cuda/result.h"
#include "util/list.h"
#include "util/numbers.h"
#include "util/range_map.h"

#include <pthread.h>

#define MAX_THREADS_PER_BLOCK 1024
#define MAX_BLOCK_Z 64
#define MAX_GRID_YZ 65535
#define MAX_PITCH INT32_MAX
#define WARP_SIZE 32
#define GREATEST_PRIORITY (-5)

struct configuration {
    long devices;
    long memory_mib;
    long multiprocessors;
    long blocks_per_multiprocessor;
    long threads_per_multiprocessor;
    long shared_bytes;
    long shared_optin_bytes;
    long pageable_access;
    long cooperative;
    long peer_access;
    long graphs_wait;
    long seed;
    long delay_microseconds;
    long init_result;
    long driver_version;
    long architecture;
    const char *launch_file;
    const char *ptx_file;
};

// A device's primary context, the only kind. Its address is the same in each of its lives.
struct CUctx_st {
    int device;
    unsigned references;
    unsigned long long id; // New for each of its lives.
    CUresult fault;
    unsigned peers; // A bit for each device whose memory its kernels may touch.
    size_t used_bytes;
    struct list objects;
    CUstream null_stream;
    // Its unfinished operations, oldest first, and how many it was ever given.
    struct list operations;
    uint64_t submitted;
    unsigned blocked_calls; // Copies that keep their callers. No stream is made meanwhile.
};

enum object_kind {
    OBJECT_STREAM,
    OBJECT_EVENT,
    OBJECT_ARRAY,
    OBJECT_MIPMAP,
    OBJECT_SURFACE,
    OBJECT_TEXTURE,
    OBJECT_MODULE,
    OBJECT_FUNCTION,
    OBJECT_LINK,
    OBJECT_GRAPH,
    OBJECT_EXECUTABLE,
    OBJECT_EXTERNAL_MEMORY,
    OBJECT_SEMAPHORE,
    OBJECT_ALLOCATION,
    OBJECT_KIND_COUNT,
};

// The first member of all that a context owns.
struct object {
    struct range range;
    enum object_kind kind;
    CUcontext context;
    struct list link;
    void (*destroy)(struct object *object);
};

struct simulator {
    pthread_mutex_t lock;
    pthread_cond_t progress; // Broadcast when an operation ends, or a pause does.
    struct configuration configuration;
    struct CUctx_st contexts[SIMULATOR_MAX_DEVICES];
    size_t live[OBJECT_KIND_COUNT];
    size_t abandoned;
    bool paused;
    bool has_prefetched_to_host;
    bool has_reset;
    CUresult planted_fault;
    uint64_t kernel_time;
};

extern struct simulator simulator;
extern _Thread_local CUcontext current_context;
extern _Thread_local bool is_in_host_function;

enum function_id {
#define CUDA_FUNCTION(name, ...) FUNCTION_##name,
#include "test/drivers/cuda/functions.def"
#undef CUDA_FUNCTION
    FUNCTION_COUNT
};

enum requirement {
    NEEDS_NOTHING,
    NEEDS_INIT,
    NEEDS_CONTEXT, // A current one, alive and without a fault.
};

struct call {
    CUresult result;
    bool locked;
};

struct call call_enter(enum function_id function, enum requirement requirement);
void call_leave(const struct call *call);

// Starts every API function: counts it, applies a planned failure, and locks until it returns.
#define ENTER(function, requirement)                                                               \
    __attribute__((cleanup(call_leave))) const struct call call =                                  \
        call_enter(FUNCTION_##function, requirement);                                              \
    TRY(call.result)

static inline bool is_device(CUdevice device) {
    return device >= 0 && device < simulator.configuration.devices;
}

static inline size_t device_memory_size(void) {
    return (size_t)simulator.configuration.memory_mib << 20;
}

// Makes the object's address a valid handle. False when memory ran out.
bool object_add(struct object *object, enum object_kind kind, CUcontext context,
                void (*destroy)(struct object *object));
void object_remove(struct object *object);
// INVALID_HANDLE unless `handle` is a live object of that kind; then its context's fault. After a
// reset it crashes instead, as the real driver does.
CUresult object_check(const void *handle, enum object_kind kind);

#endif
