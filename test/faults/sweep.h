// Runs a scenario again and again, failing its first request, then its second, and so on: once in
// one round, and lastingly in another. For the test's own thread.
//
// After a single failure the call is made again, and the scenario goes on to its checks of data.
// After a lasting one it is abandoned, and its objects are released while the failures go on.
#ifndef YOKE_TEST_FAULTS_SWEEP_H
#define YOKE_TEST_FAULTS_SWEEP_H

#include "test/cuda/harness.h"

// Makes a call of a scenario. A failed command may have run in part, so it must be repeatable.
#define STEP(call)                                                                                 \
    do {                                                                                           \
    } while (sweep_must_repeat(HERE, #call, (call), false))
// The same for a call that reports on work which has run already, and so cannot be repeated.
#define WAIT(call) sweep_must_repeat(HERE, #call, (call), true)

bool sweep_must_repeat(struct place place, const char *call, ur_result_t result, bool is_wait);

// A scenario finds a new context in the fixture, and makes objects with kept_slot() and this.
ur_queue_handle_t sweep_queue(unsigned device, ur_queue_flags_t flags);
// For one object of a kind that the fixture cannot keep: calls `release` at the round's end.
void sweep_defer(void (*release)(void));
// For the rest of the round.
void sweep_end_failures(void);
// The context's devices.
extern ur_device_handle_t sweep_devices[2];

enum victim {
    VICTIM_HEAP,
    VICTIM_DRIVER,
};

// The context has `device_count` devices, or as many as the platform has. `prepare`, which may be
// null, runs before each round's failures start.
void sweep(enum victim victim, unsigned device_count, void (*prepare)(void),
           void (*scenario)(void));

// Defines the tests heap_<name> and driver_<name>; the scenario's body follows.
#define SCENARIO(name, device_count, prepare)                                                      \
    static void name(void);                                                                        \
    TEST(heap_##name) {                                                                            \
        sweep(VICTIM_HEAP, device_count, prepare, name);                                           \
    }                                                                                              \
    TEST(driver_##name) {                                                                          \
        sweep(VICTIM_DRIVER, device_count, prepare, name);                                         \
    }                                                                                              \
    static void name(void)

#endif
