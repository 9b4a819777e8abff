// The generated argument checks: one of each kind, and every exception that adapters make.
#include "test/unit/harness.h"

#include "ur_checks.h"
#include "ur_queries.h"

static char bytes[64];
static void *const any = bytes; // The checks never look inside a handle.
static const size_t sizes[3] = {1, 1, 1};

#define assert_accepted(call) assert_int_equal((call), UR_RESULT_SUCCESS)
#define assert_refused(call, code, part)                                                           \
    do {                                                                                           \
        assert_int_equal((call), UR_RESULT_ERROR_##code);                                          \
        assert_contains(error_last()->message, part);                                              \
    } while (0)
#define assert_strict_only(check, code, ...)                                                       \
    do {                                                                                           \
        assert_accepted(check(false, __VA_ARGS__));                                                \
        assert_int_equal(check(true, __VA_ARGS__), UR_RESULT_ERROR_##code);                        \
    } while (0)

UNIT_TEST(nulls) {
    ur_program_handle_t program = any;
    assert_refused(check_call_queue_finish(false, NULL), INVALID_NULL_HANDLE, "hQueue is null");
    assert_refused(check_call_kernel_set_arg_value(false, any, 0, 4, NULL, NULL),
                   INVALID_NULL_POINTER, "pArgValue is null");
    assert_accepted(check_call_kernel_set_arg_mem_obj(false, any, 0, NULL, NULL));
    assert_refused(check_call_program_link(false, any, 0, &program, NULL, &program), INVALID_SIZE,
                   "count == 0");
    assert_null(program);
}

UNIT_TEST(enums_and_flags) {
    size_t size;
    ur_queue_handle_t queue;
    ur_queue_properties_t properties = {.pNext = (void *)1, .flags = 1U << 20 | 1};
    assert_refused(check_call_queue_create(false, any, any, &properties, &queue),
                   INVALID_ENUMERATION, "pProperties->flags has the bits 0x100000");
    properties.flags = UR_QUEUE_FLAG_PRIORITY_LOW;
    assert_accepted(check_call_queue_create(true, any, any, &properties, &queue));
    properties.flags |= UR_QUEUE_FLAG_PRIORITY_HIGH;
    assert_refused(check_call_queue_create(false, any, any, &properties, &queue),
                   INVALID_QUEUE_PROPERTIES, "UR_QUEUE_FLAG_PRIORITY_HIGH");
    assert_refused(check_call_device_get_info(false, any, (ur_device_info_t)-1, 0, NULL, &size),
                   INVALID_ENUMERATION, "propName is 0xffffffff");
    assert_accepted(check_call_device_get_info(true, any, YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT,
                                               0, NULL, &size));
}

UNIT_TEST(wait_lists) {
    ur_event_handle_t events[] = {any, NULL};
    assert_accepted(check_call_enqueue_events_wait(true, any, 1, events, NULL));
    assert_refused(check_call_enqueue_events_wait(false, any, 0, events, NULL),
                   INVALID_EVENT_WAIT_LIST, "not null, but numEventsInWaitList is 0");
    assert_refused(check_call_enqueue_events_wait(false, any, 3, NULL, NULL),
                   INVALID_EVENT_WAIT_LIST, "is null, but numEventsInWaitList is 3");
    assert_refused(check_call_enqueue_events_wait(false, any, 2, events, NULL),
                   INVALID_EVENT_WAIT_LIST, "phEventWaitList[1] is null");
}

UNIT_TEST(queries) {
    size_t size;
    assert_refused(check_call_queue_get_info(false, any, UR_QUEUE_INFO_FLAGS, 0, any, NULL),
                   INVALID_SIZE, "propSize == 0");
    assert_refused(check_call_queue_get_info(false, any, UR_QUEUE_INFO_FLAGS, 4, NULL, &size),
                   INVALID_NULL_POINTER, "propSize is 4");
    assert_refused(check_call_queue_get_info(false, any, UR_QUEUE_INFO_FLAGS, 0, NULL, NULL),
                   INVALID_NULL_POINTER, "pPropSizeRet == NULL");
    assert_int_equal(device_info_number_size(UR_DEVICE_INFO_AVAILABLE), 1);
    assert_int_equal(device_info_number_size(UR_DEVICE_INFO_GLOBAL_MEM_SIZE), 8);
    assert_int_equal(device_info_number_size(UR_DEVICE_INFO_NAME), 0);
}

UNIT_TEST(rules_give_the_values) {
    assert_refused(check_call_enqueue_usm_fill(false, any, any, 3, any, 7, 0, NULL, NULL),
                   INVALID_SIZE, "size % patternSize != 0 (size is 7, patternSize is 3)");
    assert_refused(check_call_enqueue_usm_fill(false, any, any, 0, any, 7, 0, NULL, NULL),
                   INVALID_SIZE, "patternSize is 0");
    assert_refused(check_call_enqueue_kernel_launch(false, any, any, 4, NULL, sizes, NULL, 0, NULL,
                                                    0, NULL, NULL),
                   INVALID_WORK_DIMENSION, "workDim is 4");
}

UNIT_TEST(adapters_accept_what_libsycl_sends) {
    ur_image_desc_t untagged = {.type = UR_MEM_TYPE_IMAGE2D};
    assert_strict_only(check_call_enqueue_usm_prefetch, INVALID_SIZE, any, any, 0, 0, 0, NULL,
                       NULL);
    assert_strict_only(check_call_enqueue_usm_advise, INVALID_NULL_POINTER, any, NULL, 0, 0, NULL);
    assert_refused(check_call_enqueue_usm_advise(false, any, NULL, 1, 0, NULL),
                   INVALID_NULL_POINTER, "pMem is null");
    assert_strict_only(check_call_enqueue_usm_fill_2d, INVALID_SIZE, any, any, 8, 3, any, 6, 2, 0,
                       NULL, NULL);
    assert_strict_only(check_call_mem_image_create, INVALID_IMAGE_FORMAT_DESCRIPTOR, any, 0, any,
                       &untagged, NULL, any);
    assert_accepted(check_call_command_buffer_append_kernel_launch_exp(
        false, any, any, 1, NULL, sizes, NULL, 0, NULL, 0, NULL, 0, NULL, NULL, NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nulls),
        cmocka_unit_test(enums_and_flags),
        cmocka_unit_test(wait_lists),
        cmocka_unit_test(queries),
        cmocka_unit_test(rules_give_the_values),
        cmocka_unit_test(adapters_accept_what_libsycl_sends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
