// What libyoke's tests share. Each runs inside the best device that the environment allows.
#ifndef YOKE_TEST_SPACES_HARNESS_H
#define YOKE_TEST_SPACES_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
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

// Each gives how many of its tests failed.
int run_place_tests(void);
int run_memory_tests(void);
int run_block_tests(void);
int run_loop_tests(void);
int run_launch_tests(void);
int run_device_result_tests(void);
int run_stream_tests(void);
int run_language_tests(void);

#endif
