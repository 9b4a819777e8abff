// Sweeps the allocations that a process makes once, so each round is a process of its own.
#include "test/cuda/harness.h"
#include "test/faults/heap.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum outcome {
    OUTCOME_RECOVERED = 10,
    OUTCOME_NOTHING_FAILED,
    OUTCOME_WRONG,
};

// Stops at the first error. Success means that the adapter has a device.
static ur_result_t find_device(void) {
    ur_adapter_handle_t adapter = NULL;
    ur_platform_handle_t platform = NULL;
    ur_device_handle_t device = NULL;
    ur_result_t result = urLoaderInit(0, NULL);
    result = result ? result : urAdapterGet(1, &adapter, NULL);
    result = result ? result : urPlatformGet(adapter, 1, &platform, NULL);
    result = result ? result : urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL);
    return result || device ? result : UR_RESULT_ERROR_DEVICE_NOT_FOUND;
}

static enum outcome run_round(uint64_t skipped, bool lasting) {
    heap_plan_failure(skipped, lasting);
    ur_result_t first = find_device();
    heap_end_failures();
    ur_result_t second = find_device();
    if (second || (first && first != UR_RESULT_ERROR_OUT_OF_HOST_MEMORY)) {
        heap_print_failed();
        fprintf(stderr, "the start gave %s, and then %s\n", code_name(first), code_name(second));
        return OUTCOME_WRONG;
    }
    return heap_failures() > 0 ? OUTCOME_RECOVERED : OUTCOME_NOTHING_FAILED;
}

TEST(can_be_repeated_after_memory_ran_out) {
    const char *adapter = getenv("UR_ADAPTERS_FORCE_LOAD");
    CHECK(adapter && dlopen(adapter, RTLD_NOW), "UR_ADAPTERS_FORCE_LOAD must name the adapter");
    setenv("UR_LOG_CUDA", "level:quiet", 0);
    heap_interpose();
    uint64_t round = 0;
    unsigned wrong = 0;
    for (int outcome = 0; outcome != OUTCOME_NOTHING_FAILED; round++) {
        pid_t child = fork();
        if (child == 0) {
            _exit((int)run_round(round / 2, round % 2));
        }
        int status = child_status(child);
        assert_true(WIFEXITED(status));
        outcome = WEXITSTATUS(status);
        wrong += outcome != OUTCOME_RECOVERED && outcome != OUTCOME_NOTHING_FAILED;
    }
    assert_true(round > 2);
    assert_int_equal(wrong, 0);
}
