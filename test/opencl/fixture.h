// The first OpenCL device, through the public API, with a context, a queue and a few kernels.
#ifndef YOKE_TEST_OPENCL_FIXTURE_H
#define YOKE_TEST_OPENCL_FIXTURE_H

#include "test/opencl/watch.h"
#include "util/numbers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ur_api.h>

#include <cmocka.h>

struct fixture {
    ur_adapter_handle_t adapter;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_queue_handle_t queue; // In order.
    ur_program_handle_t program;
    bool uses_svm;
};

extern struct fixture fixture;
extern const char fixture_source[];

const char *last_error(void);

#define assert_success(call)                                                                       \
    do {                                                                                           \
        ur_result_t outcome = (call);                                                              \
        if (outcome != UR_RESULT_SUCCESS) {                                                        \
            fail_msg("%s gave %d: %s", #call, outcome, last_error());                              \
        }                                                                                          \
    } while (0)

ur_result_t build_source(const char *text, const char *options, ur_program_handle_t *program);
ur_kernel_handle_t make_kernel(ur_program_handle_t program, const char *name);
// The kernel `add`, which adds `amount` to words[0] and ignores its third argument, a pointer.
ur_kernel_handle_t make_adder(uint32_t *words, uint32_t amount);
ur_queue_handle_t make_queue(ur_queue_flags_t flags);
// Zeroed device memory.
void *allocate(size_t size);
ur_result_t launch_one(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                       ur_event_handle_t *event);
uint32_t read_word(const void *pointer);

int run_interop_tests(void);
int run_limit_tests(void);
int run_memory_tests(void);
int run_program_tests(void);
int run_queue_tests(void);
int run_rectangle_tests(void);

#endif
