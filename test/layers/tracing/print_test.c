// The urPrint functions: their buffers, and the pointers that they must not follow.
#include "test/unit/harness.h"

#include <string.h>
#include <ur_print.h>

#define UNMAPPED ((void *)8)

static char text[16384];

static void reports_sizes(void **state) {
    (void)state;
    static const char expected[] = "UR_RESULT_SUCCESS";
    size_t size = 0;
    assert_int_equal(urPrintResult(UR_RESULT_SUCCESS, NULL, 0, &size), UR_RESULT_SUCCESS);
    assert_int_equal(size, sizeof expected);
    text[0] = '?';
    assert_int_equal(urPrintResult(UR_RESULT_SUCCESS, text, size - 1, NULL),
                     UR_RESULT_ERROR_INVALID_SIZE);
    assert_int_equal(text[0], '?');
    assert_int_equal(urPrintResult(UR_RESULT_SUCCESS, text, size, NULL), UR_RESULT_SUCCESS);
    assert_string_equal(text, expected);
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    assert_int_equal(urPrintFunctionParams((ur_function_t)100000, text, NULL, 0, NULL),
                     UR_RESULT_ERROR_INVALID_ENUMERATION);
    assert_int_equal(urPrintQueueFinishParams(NULL, NULL, 0, NULL),
                     UR_RESULT_ERROR_INVALID_NULL_POINTER);
}

static void leaves_a_binarys_chain_alone(void **state) {
    (void)state;
    urPrintDeviceBinary((ur_device_binary_t){.pNext = UNMAPPED}, text, sizeof text, NULL);
    assert_string_equal(
        text, "(struct ur_device_binary_t){.stype = UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES, "
              ".pNext = 0x8, .pDeviceTargetSpec = nullptr}");
}

static void ends_a_chain_that_loops(void **state) {
    (void)state;
    ur_usm_host_desc_t loop = {.stype = UR_STRUCTURE_TYPE_USM_HOST_DESC, .pNext = &loop};
    assert_int_equal(urPrintUsmDesc((ur_usm_desc_t){.pNext = &loop}, text, sizeof text, NULL),
                     UR_RESULT_SUCCESS);
    assert_non_null(strstr(text, "(struct ur_usm_host_desc_t){"));
}

static void distrusts_outputs(void **state) {
    (void)state;
    ur_adapter_handle_t adapter = NULL;
    const char **message = &(const char *){UNMAPPED};
    int32_t *code = NULL;
    urPrintAdapterGetLastErrorParams(
        &(ur_adapter_get_last_error_params_t){&adapter, &message, &code}, text, sizeof text, NULL);
    assert_non_null(strstr(text, " (0x8), .pError = nullptr"));
}

static void keeps_within_a_querys_size(void **state) {
    (void)state;
    ur_device_handle_t device = NULL;
    ur_device_info_t query = UR_DEVICE_INFO_NAME;
    void *value = "name and more";
    size_t *size_out = NULL;
    ur_device_get_info_params_t params = {&device, &query, &(size_t){4}, &value, &size_out};
    urPrintDeviceGetInfoParams(&params, text, sizeof text, NULL);
    assert_non_null(strstr(text, " (name), "));
    query = UR_DEVICE_INFO_GLOBAL_MEM_SIZE;
    urPrintDeviceGetInfoParams(&params, text, sizeof text, NULL);
    assert_non_null(strstr(text, "invalid size (is: 4, expected: >=8)"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_sizes),
        cmocka_unit_test(refuses_bad_arguments),
        cmocka_unit_test(leaves_a_binarys_chain_alone),
        cmocka_unit_test(ends_a_chain_that_loops),
        cmocka_unit_test(distrusts_outputs),
        cmocka_unit_test(keeps_within_a_querys_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
