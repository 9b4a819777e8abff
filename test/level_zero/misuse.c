// Breaks one rule for each checker, so that their silence in the other tests means something.
#include "test/unit/harness.h"

#include "adapters/level_zero/queue.h"

static struct backend_context *context;
static struct backend_queue *queue;
static struct backend_event *signalled;

static int set_up(void **state) {
    (void)state;
    const struct platform_facts *platforms = NULL;
    uint32_t count = 0;
    TRY(backend_start(&platforms, &count));
    struct backend_device *device = platforms[0].devices[0].device;
    TRY(backend_context_create(&device, 1, &context));
    TRY(backend_queue_create(context, device, 0, &queue));
    TRY(backend_submit(queue, &(struct submission){0}, &signalled));
    return (int)backend_event_wait(signalled);
}

UNIT_TEST(the_parameter_checker_refuses_a_null_pointer) {
    assert_int_equal(ze.MemFree(context->handle, NULL), ZE_RESULT_ERROR_INVALID_NULL_POINTER);
}

UNIT_TEST(the_lifetime_checker_refuses_a_destroyed_context) {
    struct backend_context *other = NULL;
    assert_int_equal(backend_context_create(&queue->device, 1, &other), UR_RESULT_SUCCESS);
    assert_int_equal(context_open(other), UR_RESULT_SUCCESS);
    ze_context_handle_t handle = other->handle;
    backend_context_destroy(other);
    assert_int_equal(ze.ContextDestroy(handle), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
}

// The events checker warns of this too.
UNIT_TEST(the_driver_refuses_an_event_that_was_not_reset) {
    assert_int_equal(ze.CommandListAppendBarrier(queue->list, signalled->handle, 0, NULL),
                     ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
}

UNIT_TEST(the_driver_refuses_a_pattern_of_three_bytes) {
    char bytes[6];
    assert_int_equal(ze.CommandListAppendMemoryFill(queue->list, bytes, "abc", 3, 6, NULL, 0, NULL),
                     ZE_RESULT_ERROR_INVALID_SIZE);
}

// Nothing is destroyed, for the leak checker to find.
int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parameter_checker_refuses_a_null_pointer),
        cmocka_unit_test(the_lifetime_checker_refuses_a_destroyed_context),
        cmocka_unit_test(the_driver_refuses_an_event_that_was_not_reset),
        cmocka_unit_test(the_driver_refuses_a_pattern_of_three_bytes),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
