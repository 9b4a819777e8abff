#include "adapters/hip/guarded_calls.h"

#include "adapters/stream/forwarding.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define POLL_NANOSECONDS 100000

static struct hip_calls runtime;
static pid_t owner;
static atomic_bool is_closed;
static atomic_uint open_calls;
// A signal handler may call exit from inside one.
static _Thread_local unsigned own_open_calls;

// Either the exit handler sees this call's count, or this call sees the handler's flag.
static bool enter(void) {
    own_open_calls++;
    open_calls++;
    return !is_closed;
}

static void leave(void) {
    open_calls--;
    own_open_calls--;
}

// HIP has no call that puts an error back. So where the program has one pending, which this failure
// has replaced, the failure stays: the program still learns that something went wrong.
static int conclude(int pending, int status) {
    if (status != DRIVER_SUCCESS && pending == DRIVER_SUCCESS) {
        runtime.hipGetLastError();
    }
    return status;
}

#define DEFINE_GUARDED(symbol, member, ...)                                                        \
    static int guarded_##symbol(PARAMETERS(__VA_ARGS__)) {                                         \
        int status = DRIVER_SHUT_DOWN;                                                             \
        if (enter()) {                                                                             \
            int pending = runtime.hipPeekAtLastError();                                            \
            status = conclude(pending, runtime.member(ARGUMENTS(__VA_ARGS__)));                    \
        }                                                                                          \
        leave();                                                                                   \
        return status;                                                                             \
    }
#define SHARED_CALL(need, symbol, slot, ...) DEFINE_GUARDED(symbol, shared.slot, __VA_ARGS__)
#define OWN_CALL(need, symbol, result, ...) DEFINE_GUARDED(symbol, symbol, __VA_ARGS__)
#define UNGUARDED_CALL(...)
#include "adapters/hip/symbols.def"
#undef SHARED_CALL
#undef OWN_CALL

bool guard_is_closed(void) {
    return is_closed;
}

const char *binding_error_name(int status) {
    const char *name = status == DRIVER_SHUT_DOWN ? "hipErrorDeinitialized" : NULL;
    if (enter()) {
        name = runtime.hipGetErrorName(status);
    }
    leave();
    return name;
}

static void wait_for_devices(void) {
    uint32_t count;
    const struct device_facts *facts = device_list(&count);
    for (uint32_t i = 0; i < count; i++) {
        const struct backend_device *device = facts[i].device;
        if (device->is_used && device->fault == DRIVER_SUCCESS &&
            runtime.hipSetDevice(device->id) == DRIVER_SUCCESS) {
            runtime.hipDeviceSynchronize();
        }
    }
}

// A wait that is refused counts as ended, so the work ends first. The second round is for what
// other threads submitted meanwhile.
static void close_before_teardown(void) {
    if (getpid() != owner) {
        return;
    }
    wait_for_devices();
    is_closed = true;
    while (open_calls > own_open_calls) {
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    wait_for_devices();
}

// Exit handlers run last first, so this one precedes all that loading and starting HIP registered.
static int start_runtime(unsigned flags) {
    int status = guarded_hipInit(flags);
    if (status == DRIVER_SUCCESS && owner == 0) {
        if (atexit(close_before_teardown) != 0) {
            return DRIVER_OUT_OF_MEMORY;
        }
        owner = getpid();
    }
    return status;
}

void guard_install(struct hip_calls *calls) {
    runtime = *calls;
    *calls = (struct hip_calls){
#define SHARED_CALL(need, symbol, slot, ...) .shared.slot = guarded_##symbol,
#define OWN_CALL(need, symbol, ...) .symbol = guarded_##symbol,
#include "adapters/hip/symbols.def"
    };
    calls->shared.init = start_runtime;
}
