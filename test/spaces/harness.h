// What libyoke's tests share. Each runs inside the best device that the environment allows.
#ifndef YOKE_TEST_SPACES_HARNESS_H
#define YOKE_TEST_SPACES_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

#define assert_ok(...)                                                                             \
    do {                                                                                           \
        if ((__VA_ARGS__) != YOKE_OK) {                                                            \
            fail_msg("%s", yoke_error());                                                          \
        }                                                                                          \
    } while (0)

// The call gives a status other than YOKE_OK, or is true, and the message has those words.
#define assert_refused(words, ...)                                                                 \
    do {                                                                                           \
        assert_true(__VA_ARGS__);                                                                  \
        assert_int_not_equal(yoke_error_status(), YOKE_OK);                                        \
        if (!strstr(yoke_error(), words)) {                                                        \
            fail_msg("\"%s\" is not in: %s", words, yoke_error());                                 \
        }                                                                                          \
    } while (0)

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void *must(void *pointer) {
    if (!pointer) {
        fail_msg("%s", yoke_error());
        abort();
    }
    return pointer;
}

static inline const yoke_place_info_t *here(void) {
    return must((void *)yoke_place_info(yoke_here()));
}

// Coarse-grain OpenCL has neither pinned nor shared memory.
static inline bool has_space(yoke_space_t space) {
    ur_device_usm_access_capability_flags_t access = 1;
    if (space == YOKE_PINNED || space == YOKE_SHARED) {
        urDeviceGetInfo(here()->device,
                        space == YOKE_PINNED ? UR_DEVICE_INFO_USM_HOST_SUPPORT
                                             : UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT,
                        sizeof access, &access, NULL);
    }
    return access != 0;
}

#define FOR_EACH_SPACE(space)                                                                      \
    for (yoke_space_t space = YOKE_HOST; (space) <= YOKE_SHARED; (space)++)                        \
        if (has_space(space))

static inline int enter_best(void **state) {
    *state = yoke_open(NULL);
    assert_ok(yoke_enter(*state));
    return 0;
}

static inline int leave_best(void **state) {
    assert_ok(yoke_leave());
    assert_ok(yoke_close(*state));
    return 0;
}

// A copy in the place, for yoke_free.
static inline void *upload(const void *bytes, size_t size) {
    void *copy = must(yoke_alloc(YOKE_DEVICE, size));
    assert_ok(yoke_copy(copy, bytes, size));
    return copy;
}

// A copy on the heap, for free.
static inline void *download(const void *bytes, size_t size) {
    void *copy = must(malloc(size + 1));
    assert_ok(yoke_copy(copy, bytes, size));
    return copy;
}

// Bits that look random, and are the same in every run.
static inline uint64_t scramble(uint64_t i) {
    i = (i + 1) * 0x9E3779B97F4A7C15U;
    i = (i ^ i >> 31) * 0xD6E8FEB86659FD93U;
    return i ^ i >> 32;
}

// An odd count at which every thread of a CPU has a part of an algorithm's work, and every group of
// a GPU more than one tile.
static inline size_t many(void) {
    ur_device_type_t type = UR_DEVICE_TYPE_GPU;
    urDeviceGetInfo(here()->device, UR_DEVICE_INFO_TYPE, sizeof type, &type, NULL);
    return (size_t)here()->compute_units * (type == UR_DEVICE_TYPE_CPU ? 10000 : 130000) + 1;
}

struct worker {
    pthread_t thread;
    yoke_place_t *place;
    int64_t (*work)(int32_t amount);
    int32_t amount;
    int64_t total;
};

static inline void *run_worker(void *argument) {
    struct worker *worker = argument;
    if (yoke_enter(worker->place) == YOKE_OK) {
        int64_t total = worker->work(worker->amount);
        worker->total = yoke_leave() == YOKE_OK ? total : -1;
    }
    return NULL;
}

// Four threads do the work side by side in the caller's place, with the amounts 1 to 4. Each must
// give its amount times `factor`. Only the caller's thread may use cmocka.
static inline void assert_four_workers(int64_t (*work)(int32_t amount), int64_t factor) {
    struct worker workers[4];
    for (int i = 0; i < 4; i++) {
        workers[i] = (struct worker){.place = yoke_here(), .work = work, .amount = i + 1};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    for (int i = 0; i < 4; i++) {
        assert_int_equal(workers[i].total, factor * (i + 1));
    }
}

// Each gives how many of its tests failed.
int run_place_tests(void);
int run_memory_tests(void);
int run_block_tests(void);
int run_loop_tests(void);
int run_launch_tests(void);
int run_device_result_tests(void);
int run_scan_tests(void);
int run_compaction_tests(void);
int run_sort_tests(void);
int run_reduction_tests(void);
int run_team_tests(void);
int run_stream_tests(void);
int run_language_tests(void);

#endif
