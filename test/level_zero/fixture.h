// What the tests below core share: a context of the test driver's two devices, a module, and some
// host memory. A call that must work fails the test otherwise. For one thread.
#ifndef YOKE_TEST_LEVEL_ZERO_FIXTURE_H
#define YOKE_TEST_LEVEL_ZERO_FIXTURE_H

#include "test/unit/harness.h"

#include "adapters/backend/backend.h"
#include "test/drivers/level_zero/counters.h"
#include "util/error.h"

#define OK(call) assert_string_equal((call) == UR_RESULT_SUCCESS ? "" : error_last()->message, "")
#define OUT_OF_ORDER UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE
#define WORDS 1024

#define TEST(name) cmocka_unit_test_setup(name, clear_words)

// These live from start() to stop(), which are a group's set-up and teardown.
extern struct backend_device *devices[2];
extern struct backend_context *context;
extern struct text spirv;
extern struct backend_module *module;
extern struct backend_function *add;
extern struct memory_block host;
extern uint32_t *words; // The host's memory.
extern struct level_zero_counters *counters;
extern bool is_old;
extern size_t largest_allocation;

int start(void **state);
int stop(void **state);
int clear_words(void **state);

// The binary points into `image`.
struct binary compile(const char *text, struct text *image);
ur_result_t load(struct module_request request, struct backend_module **made);
struct backend_function *function_of(struct backend_module *from, const char *symbol);

struct backend_queue *new_queue(ur_queue_flags_t flags);
void end_queue(struct backend_queue *queue);
// `wait` and `event` may be null.
ur_result_t submit(struct backend_queue *queue, const struct command *command,
                   struct backend_event *wait, struct backend_event **event);
// Adds `amount` to 16 words from `offset` on.
ur_result_t launch_add(struct backend_queue *queue, struct backend_function *function, uint32_t *to,
                       size_t offset, uint32_t amount);
struct command fill_of(void *to, const uint32_t *pattern, size_t size);
struct command copy_of(struct operand to, struct operand from, size_t size);

#endif
