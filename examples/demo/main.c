// Runs a SAXPY and a cooperative reduction on each device that ONEAPI_DEVICE_SELECTOR allows.
#include "workloads.h"

#include <stdio.h>
#include <stdlib.h>

// More adapters, platforms of an adapter, or devices of a platform than this are left out.
#define MOST 64

struct tally {
    int passed;
    int failed;
    int skipped;
};

// The second runs even when the first fails, so that one run shows all that is wrong.
static bool run_both(const struct session *session) {
    bool is_first_right = run_saxpy(session);
    return run_reduction(session) && is_first_right;
}

static void visit_device(ur_adapter_handle_t adapter, ur_platform_handle_t platform,
                         ur_device_handle_t device, struct tally *tally) {
    char platform_name[256] = "";
    char name[256] = "";
    urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, sizeof platform_name, platform_name, NULL);
    urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, sizeof name, name, NULL);
    printf("%s (%s)\n", name, platform_name);

    struct session session = {.adapter = adapter, .device = device};
    const char *obstacle = session_obstacle(&session);
    if (obstacle) {
        printf("  skipped: %s\n", obstacle);
        tally->skipped++;
    } else if (session_open(&session) && run_both(&session)) {
        tally->passed++;
    } else {
        tally->failed++;
    }
    session_close(&session);
}

static void visit_adapter(ur_adapter_handle_t adapter, struct tally *tally) {
    ur_platform_handle_t platforms[MOST] = {0};
    urPlatformGet(adapter, MOST, platforms, NULL);
    for (size_t i = 0; i < MOST && platforms[i]; i++) {
        ur_device_handle_t devices[MOST] = {0};
        urDeviceGetSelected(platforms[i], UR_DEVICE_TYPE_ALL, MOST, devices, NULL);
        for (size_t j = 0; j < MOST && devices[j]; j++) {
            visit_device(adapter, platforms[i], devices[j], tally);
            urDeviceRelease(devices[j]);
        }
    }
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (urLoaderInit(0, NULL) != UR_RESULT_SUCCESS) {
        puts("FAILED: the loader did not start");
        return EXIT_FAILURE;
    }
    struct tally tally = {0};
    ur_adapter_handle_t adapters[MOST] = {0};
    urAdapterGet(MOST, adapters, NULL);
    for (size_t i = 0; i < MOST && adapters[i]; i++) {
        visit_adapter(adapters[i], &tally);
        urAdapterRelease(adapters[i]);
    }
    urLoaderTearDown();

    printf("\nDevices: %d passed, %d failed, %d skipped\n", tally.passed, tally.failed,
           tally.skipped);
    if (tally.passed + tally.failed == 0) {
        puts("FAILED: no device could run the demo. 'yoke info' says why.");
    }
    return tally.passed > 0 && tally.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
