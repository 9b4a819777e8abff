#include "workloads.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define TIMED_LAUNCHES 10

struct launch {
    ur_kernel_handle_t kernel;
    size_t global_size;
    const size_t *local_size; // Null lets Yoke choose.
    const ur_kernel_launch_property_t *property;
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool copy(const struct session *session, void *to, const void *from, size_t bytes) {
    CHECK(session, urEnqueueUSMMemcpy(session->queue, true, to, from, bytes, 0, NULL, NULL));
    return true;
}

static bool launch_and_wait(const struct session *session, const struct launch *launch, int times) {
    for (int i = 0; i < times; i++) {
        CHECK(session,
              urEnqueueKernelLaunch(session->queue, launch->kernel, 1, NULL, &launch->global_size,
                                    launch->local_size, launch->property ? 1 : 0, launch->property,
                                    0, NULL, NULL));
    }
    CHECK(session, urQueueFinish(session->queue));
    return true;
}

static bool print_bandwidth(const struct session *session, const struct launch *launch,
                            const char *name, size_t bytes_moved) {
    double start = seconds_now();
    if (!launch_and_wait(session, launch, TIMED_LAUNCHES)) {
        return false;
    }
    double seconds = (seconds_now() - start) / TIMED_LAUNCHES;
    printf("  %-10s correct, %zu elements, %.1f GB/s", name, session->count,
           (double)bytes_moved / seconds / 1e9);
    return true;
}

// Small whole numbers, which every device multiplies and adds exactly.
static float x_at(size_t i) {
    return (float)(i % 1021);
}

static float y_at(size_t i) {
    return (float)(i % 7);
}

static bool upload_floats(const struct session *session, void *array, float (*value_at)(size_t)) {
    float *values = session->staging;
    for (size_t i = 0; i < session->count; i++) {
        values[i] = value_at(i);
    }
    return copy(session, array, values, session->count * sizeof *values);
}

bool run_saxpy(const struct session *session) {
    const float a = 3;
    CHECK(session, urKernelSetArgValue(session->saxpy, 0, sizeof a, NULL, &a));
    CHECK(session, urKernelSetArgPointer(session->saxpy, 1, NULL, session->x));
    CHECK(session, urKernelSetArgPointer(session->saxpy, 2, NULL, session->y));

    struct launch launch = {.kernel = session->saxpy, .global_size = session->count};
    float *results = session->staging;
    size_t bytes = session->count * sizeof *results;
    if (!upload_floats(session, session->x, x_at) || !upload_floats(session, session->y, y_at) ||
        !launch_and_wait(session, &launch, 1) || !copy(session, results, session->y, bytes)) {
        return false;
    }
    for (size_t i = 0; i < session->count; i++) {
        float expected = a * x_at(i) + y_at(i);
        if (results[i] != expected) {
            printf("  FAILED: SAXPY gave %g for element %zu, not %g\n", results[i], i, expected);
            return false;
        }
    }
    if (!print_bandwidth(session, &launch, "SAXPY", 3 * bytes)) {
        return false;
    }
    putchar('\n');
    return true;
}

static bool set_sum_arguments(const struct session *session, uint64_t *parts, uint64_t *total) {
    ur_device_type_t type = UR_DEVICE_TYPE_GPU;
    CHECK(session, urDeviceGetInfo(session->device, UR_DEVICE_INFO_TYPE, sizeof type, &type, NULL));
    uint32_t count = (uint32_t)session->count;
    uint32_t interleave = type != UR_DEVICE_TYPE_CPU;
    CHECK(session, urKernelSetArgPointer(session->sum, 0, NULL, session->x));
    CHECK(session, urKernelSetArgValue(session->sum, 1, sizeof count, NULL, &count));
    CHECK(session, urKernelSetArgValue(session->sum, 2, sizeof interleave, NULL, &interleave));
    CHECK(session, urKernelSetArgPointer(session->sum, 3, NULL, parts));
    CHECK(session, urKernelSetArgPointer(session->sum, 4, NULL, total));
    return true;
}

bool run_reduction(const struct session *session) {
    // A device-wide barrier needs every group to be running at once. This is how many can.
    uint32_t groups = 0;
    CHECK(session, urKernelSuggestMaxCooperativeGroupCount(session->sum, session->device, 1,
                                                           &session->group_size, 0, &groups));
    if (groups == 0) {
        printf("  FAILED: no cooperative group of %zu fits\n", session->group_size);
        return false;
    }

    uint32_t *terms = session->staging;
    size_t bytes = session->count * sizeof *terms;
    uint64_t expected = 0;
    for (size_t i = 0; i < session->count; i++) {
        terms[i] = (uint32_t)i * 2654435761U;
        expected += terms[i];
    }

    const ur_kernel_launch_property_t cooperative = {.id = UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE,
                                                     .value.cooperative = 1};
    struct launch launch = {session->sum, groups * session->group_size, &session->group_size,
                            &cooperative};
    // SAXPY's results are still here, so a part that is read before it is written spoils the sum.
    uint64_t *total = session->y;
    uint64_t result = 0;
    if (!set_sum_arguments(session, total + 1, total) || !copy(session, session->x, terms, bytes) ||
        !launch_and_wait(session, &launch, 1) || !copy(session, &result, total, sizeof result)) {
        return false;
    }
    if (result != expected) {
        printf("  FAILED: the reduction gave %" PRIu64 ", not %" PRIu64 "\n", result, expected);
        return false;
    }
    if (!print_bandwidth(session, &launch, "reduction", bytes)) {
        return false;
    }
    printf(", one launch of %" PRIu32 " cooperative group%s of %zu\n", groups,
           groups == 1 ? "" : "s", session->group_size);
    return true;
}
