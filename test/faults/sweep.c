#include "test/faults/sweep.h"

#include "test/faults/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>

// What is kept for the life of the process grows in a few rounds, and a leak in every one.
#define LEAK_PROOF_ROUNDS 8
#define NO_FAILURE UINT64_MAX

ur_device_handle_t sweep_devices[2];

static struct {
    enum victim victim;
    uint32_t device_count;
    void (*prepare)(void);
    void (*scenario)(void);

    bool is_lasting;
    unsigned errors;
    bool has_failed;
    ur_queue_handle_t queues[4];
    size_t queue_count;
    bool is_out_of_order;
    void (*deferred)(void);
    jmp_buf abandon;
} current;

static uint64_t failures(void) {
    return current.victim == VICTIM_HEAP ? heap_failures() : control->failures();
}

static void plan_failure(uint64_t skipped, bool lasting) {
    if (current.victim == VICTIM_HEAP) {
        heap_plan_failure(skipped, lasting);
    } else {
        // A release that the driver refuses would leak, whatever Yoke did.
        control->plan_failure(&(struct simulator_failure){
            .skipped = skipped, .result = CUDA_ERROR_OUT_OF_MEMORY, .lasting = lasting});
    }
}

void sweep_end_failures(void) {
    current.has_failed |= failures() > 0;
    plan_failure(NO_FAILURE, false);
}

static bool fits(ur_result_t result) {
    switch (result) {
    case UR_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    case UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS:
        return true;
    case UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
        return current.victim == VICTIM_DRIVER || DEVICE_INFO(ur_bool_t, HOST_UNIFIED_MEMORY);
    case UR_RESULT_ERROR_OUT_OF_RESOURCES:
        return strstr(last_error(), "thread") || strstr(last_error(), strerror(ENOMEM));
    default:
        return false;
    }
}

bool sweep_must_repeat(struct place place, const char *call, ur_result_t result, bool is_wait) {
    if (result == UR_RESULT_SUCCESS) {
        return false;
    }
    bool is_expected = failures() > 0 && current.errors++ == 0;
    if (!is_expected || !fits(result) || !last_error()[0]) {
        heap_print_failed();
        fail_at(place, "%s\ngave %s after %" PRIu64 " failures and %u errors: %s", call,
                code_name(result), failures(), current.errors, last_error());
    }
    if (current.is_lasting || is_wait || result == UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS) {
        longjmp(current.abandon, 1);
    }
    // Nothing else orders the repetition after the part that the driver accepted.
    if (current.is_out_of_order && current.victim == VICTIM_DRIVER) {
        control->wait_for_devices();
    }
    return true;
}

// Not left to release_kept(), which would wait for the queue.
ur_queue_handle_t sweep_queue(unsigned device, ur_queue_flags_t flags) {
    ur_queue_properties_t properties = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL, flags};
    current.is_out_of_order |= (flags & OUT_OF_ORDER) != 0;
    assert_true(current.queue_count < COUNT_OF(current.queues));
    STEP(urQueueCreate(fixture.context, sweep_devices[device], &properties,
                       &current.queues[current.queue_count]));
    return current.queues[current.queue_count++];
}

void sweep_defer(void (*release)(void)) {
    current.deferred = release;
}

static void create_context(void) {
    ur_context_handle_t *context = kept_slot(KIND_CONTEXT);
    STEP(urContextCreate(current.device_count, sweep_devices, NULL, context));
    fixture.context = *context;
}

static void play(uint64_t skipped) {
    if (current.prepare) {
        create_context();
        current.prepare();
    }
    plan_failure(skipped, current.is_lasting);
    if (!current.prepare) {
        create_context();
    }
    current.scenario();
}

// Whether any request failed.
static bool run_round(uint64_t skipped, bool lasting) {
    uint64_t objects = live_objects();
    describe_case("%s %" PRIu64 " fails %s", current.victim == VICTIM_HEAP ? "allocation" : "call",
                  skipped, lasting ? "lastingly" : "once");
    current.is_lasting = lasting;
    current.errors = 0;
    current.has_failed = false;
    if (setjmp(current.abandon) == 0) {
        play(skipped);
    }
    // With every wait refused, Yoke takes work as ended. Only the driver's free then protects it,
    // and that waits for the block's own device alone.
    if (lasting && current.victim == VICTIM_DRIVER && current.device_count > 1) {
        control->wait_for_devices();
    }
    while (current.queue_count > 0) {
        OK(urQueueRelease(current.queues[--current.queue_count]));
    }
    if (current.deferred) {
        current.deferred();
        current.deferred = NULL;
    }
    release_kept();
    // A callback's thread may hold the last of them.
    CHECK(EVENTUALLY(live_objects() == objects), "%" PRIu64 " objects have leaked",
          live_objects() - objects);
    sweep_end_failures();
    return current.has_failed;
}

static size_t count_driver_objects(void) {
    struct simulator_census counts = census();
    return counts.streams + counts.events + counts.modules + counts.graphs + counts.allocations +
           counts.imports;
}

static bool run_without_leaks(uint64_t skipped, bool lasting) {
    for (int round = 1;; round++) {
        size_t blocks = heap_live_blocks();
        size_t objects = count_driver_objects();
        bool has_failed = run_round(skipped, lasting);
        // Layers keep records of what has been released.
        bool heap_is_level = heap_live_blocks() <= blocks || getenv("UR_ENABLE_LAYERS");
        if (heap_is_level && count_driver_objects() <= objects) {
            return has_failed;
        }
        if (round == LEAK_PROOF_ROUNDS) {
            heap_print_newest(heap_live_blocks() - blocks);
            fail_at(HERE, "each round leaks: the last %zu heap blocks and %zu driver objects",
                    heap_live_blocks() - blocks, count_driver_objects() - objects);
        }
    }
}

void sweep(enum victim victim, unsigned device_count, void (*prepare)(void),
           void (*scenario)(void)) {
    setenv("YOKE_SIM_DELAY_MICROSECONDS", "0", 0);
    open_device(0);
    ur_context_handle_t first_context = fixture.context;
    if (is_hip()) {
        // The front's compiler asks the driver for its target, and only once.
        OK(urProgramCompile(fixture.context, new_program(fixture.context, "typedef int unused;"),
                            NULL));
        release_kept();
    }
    heap_interpose();
    current.victim = victim;
    current.prepare = prepare;
    current.scenario = scenario;
    OK(urDeviceGet(fixture.platform, UR_DEVICE_TYPE_ALL, 0, NULL, &current.device_count));
    current.device_count = size_min(current.device_count, device_count);
    sweep_devices[1] = fixture.device;
    OK(urDeviceGet(fixture.platform, UR_DEVICE_TYPE_ALL, current.device_count, sweep_devices,
                   NULL));

    // Each round that fails once is also the later work that must succeed after the one before.
    uint64_t skipped = 0;
    while (run_without_leaks(skipped, true) + run_without_leaks(skipped, false) > 0) {
        skipped++;
    }
    printf("%" PRIu64 " points of failure\n", skipped);
    assert_true(skipped > 0);
    // On HIP, a device keeps one allocation for as long as there is any context.
    OK(urContextRelease(first_context));
    assert_int_equal(census().allocations, 0);
    assert_int_equal(census().modules, 0);
    assert_int_equal(census().graphs, 0);
}
