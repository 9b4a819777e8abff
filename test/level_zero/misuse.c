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

static ze_command_list_handle_t record_fill(void *to) {
    const ze_command_list_desc_t description = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                                .commandQueueGroupOrdinal =
                                                    queue->device->queue_group_ordinal};
    ze_command_list_handle_t list = NULL;
    assert_false(ze.CommandListCreate(context->handle, queue->device->handle, &description, &list));
    assert_false(ze.CommandListAppendMemoryFill(list, to, "a", 1, 1, NULL, 0, NULL));
    assert_false(ze.CommandListClose(list));
    return list;
}

static ze_result_t replay(ze_command_list_handle_t list) {
    return ze.CommandListImmediateAppendCommandListsExp(queue->list, 1, &list, NULL, 0, NULL);
}

UNIT_TEST(the_driver_refuses_a_list_that_is_running_or_whose_memory_has_gone) {
    struct memory_block block = {.type = UR_USM_TYPE_DEVICE, .device = queue->device, .size = 1};
    assert_false(backend_allocate(context, &block));
    ze_command_list_handle_t list = record_fill(block.pointer);
    struct backend_event *gate = NULL;
    assert_false(event_store_take(queue->store, EVENT_FOR_HOST, &gate));
    assert_false(ze.CommandListAppendBarrier(queue->list, NULL, 1, &gate->handle));
    assert_false(replay(list));
    assert_int_equal(replay(list), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
    assert_false(ze.EventHostSignal(gate->handle));
    assert_false(ze.CommandListHostSynchronize(queue->list, UINT64_MAX));
    backend_free(context, &block);
    assert_int_equal(replay(list), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    assert_false(ze.CommandListDestroy(list));
}

// Nothing is destroyed, for the leak checker to find.
int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parameter_checker_refuses_a_null_pointer),
        cmocka_unit_test(the_lifetime_checker_refuses_a_destroyed_context),
        cmocka_unit_test(the_driver_refuses_an_event_that_was_not_reset),
        cmocka_unit_test(the_driver_refuses_a_pattern_of_three_bytes),
        cmocka_unit_test(the_driver_refuses_a_list_that_is_running_or_whose_memory_has_gone),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
