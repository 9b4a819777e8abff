// Init and teardown, configs, the merged list of adapters, and the last error.
#include "test/loader/fixture.h"

#include <pthread.h>
#include <sys/wait.h>
#include <ur_ddi.h>

static uint32_t references(ur_adapter_handle_t adapter) {
    uint32_t count = 0;
    assert_success(
        urAdapterGetInfo(adapter, UR_ADAPTER_INFO_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

UNIT_TEST(init_and_teardown_nest) {
    uint32_t count = 0;
    for (int round = 0; round < 2; round++) {
        assert_refused(urAdapterGet(0, NULL, &count), UNINITIALIZED);
        assert_refused(urLoaderTearDown(), UNINITIALIZED);
        assert_refused(urLoaderInit(1U << 20, NULL), INVALID_ENUMERATION);
        assert_success(urLoaderInit(0, NULL));
        assert_success(urLoaderInit(UR_DEVICE_INIT_FLAG_GPU, NULL));
        assert_success(urLoaderTearDown());
        assert_success(urAdapterGet(0, NULL, &count));
        assert_int_equal(count, 2);
        assert_success(urLoaderTearDown());
    }
}

UNIT_TEST(only_returned_handles_hold_references) {
    // An init and a teardown with no client between them must leave none behind.
    assert_success(urLoaderInit(0, NULL));
    assert_success(urLoaderTearDown());
    struct fixture fixture = fixture_open(NULL);
    assert_int_equal(references(fixture.adapters[0]), 1);

    ur_adapter_handle_t more[4] = {0};
    uint32_t count = 0;
    assert_refused(urAdapterGet(0, more, NULL), INVALID_SIZE);
    assert_success(urAdapterGet(1, more, &count));
    assert_int_equal(count, 2);
    assert_null(more[1]);
    assert_success(urAdapterGet(4, more, &count));
    assert_int_equal(count, 2);
    assert_null(more[2]);
    assert_int_equal(references(fixture.adapters[0]), 3);
    assert_int_equal(references(fixture.adapters[1]), 2);
    assert_success(urAdapterRelease(more[0]));
    assert_success(urAdapterRelease(more[0]));
    assert_success(urAdapterRelease(more[1]));
    fixture_close(&fixture);
}

static void *use_repeatedly(void *failures) {
    for (int round = 0; round < 200; round++) {
        ur_adapter_handle_t adapter = NULL;
        uint32_t count = 0;
        *(int *)failures += urLoaderInit(0, NULL) || urAdapterGet(1, &adapter, &count) ||
                            count != 2 || urPlatformGet(adapter, 0, NULL, &count) ||
                            urAdapterRelease(adapter) || urLoaderTearDown();
    }
    return NULL;
}

static int use_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        _exit(urLoaderInit(0, NULL) || urLoaderTearDown());
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

UNIT_TEST(threads_and_forks_share_the_loader) {
    pthread_t threads[4];
    int failures[4] = {0};
    for (size_t i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, use_repeatedly, &failures[i]);
    }
    int child_status = use_in_child();
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(failures[i], 0);
    }
    assert_int_equal(child_status, 0);
    assert_refused(urLoaderTearDown(), UNINITIALIZED);
    struct fixture fixture = fixture_open(NULL);
    assert_int_equal(references(fixture.adapters[0]), 1);
    assert_int_equal(references(fixture.adapters[1]), 1);
    fixture_close(&fixture);
}

UNIT_TEST(the_later_error_is_the_last) {
    struct fixture fixture = fixture_open(NULL);
    ur_api_version_t version;
    assert_refused(urQueueFinish(NULL), INVALID_NULL_HANDLE);
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(last_error(fixture.adapters[i]), "urQueueFinish: hQueue is null");
        assert_refused(urPlatformGetApiVersion(fixture.platforms[i][0], &version),
                       ADAPTER_SPECIFIC);
    }
    assert_string_equal(last_error(fixture.adapters[0]), "the fake driver failed");

    assert_refused(urAdapterRetain(fixture.adapters[0]), UNSUPPORTED_FEATURE);
    assert_string_equal(last_error(fixture.adapters[0]),
                        "urAdapterRetain: the adapter has no such function");
    // Nothing says which came first for a foreign adapter, so both are given.
    assert_contains(last_error(fixture.adapters[1]), "the fake driver failed");
    assert_contains(last_error(fixture.adapters[1]), "urAdapterRetain");
    fixture_close(&fixture);
}

UNIT_TEST(arrays_that_dispatch_are_checked) {
    struct fixture fixture = fixture_open(NULL);
    ur_context_handle_t context;
    ur_device_handle_t no_device = NULL;
    ur_event_handle_t no_event = NULL;
    assert_refused(urContextCreate(1, NULL, NULL, &context), INVALID_NULL_POINTER);
    assert_refused(urContextCreate(0, &no_device, NULL, &context), INVALID_VALUE);
    assert_refused(urContextCreate(1, &no_device, NULL, &context), INVALID_NULL_HANDLE);
    assert_refused(urEventWait(1, NULL), INVALID_NULL_POINTER);
    assert_refused(urEventWait(0, &no_event), INVALID_VALUE);
    assert_refused(urEventWait(1, &no_event), INVALID_NULL_HANDLE);
    assert_string_equal(last_error(fixture.adapters[0]), "urEventWait: phEventWaitList[0] is null");
    fixture_close(&fixture);
}

UNIT_TEST(configs_work_before_init) {
    ur_loader_config_handle_t config;
    uint32_t count = 0;
    size_t size = 1;
    assert_refused(urLoaderConfigCreate(NULL), INVALID_NULL_POINTER);
    assert_success(urLoaderConfigCreate(&config));
    assert_success(urLoaderConfigRetain(config));
    assert_success(urLoaderConfigGetInfo(config, UR_LOADER_CONFIG_INFO_REFERENCE_COUNT,
                                         sizeof count, &count, NULL));
    assert_int_equal(count, 2);
    assert_refused(
        urLoaderConfigGetInfo(config, UR_LOADER_CONFIG_INFO_REFERENCE_COUNT, 2, &count, NULL),
        INVALID_SIZE);
    assert_refused(
        urLoaderConfigGetInfo(config, UR_LOADER_CONFIG_INFO_FORCE_UINT32, 0, NULL, &size),
        INVALID_ENUMERATION);
    assert_success(
        urLoaderConfigGetInfo(config, YOKE_LOADER_CONFIG_INFO_ADAPTER_REPORTS, 0, NULL, &size));
    assert_int_equal(size, 0);
    assert_refused(urLoaderConfigEnableLayer(config, "UR_LAYER_ASAN"), LAYER_NOT_PRESENT);
    assert_refused(urLoaderConfigSetCodeLocationCallback(config, NULL, NULL), INVALID_NULL_POINTER);
    assert_success(urLoaderConfigSetMockingEnabled(config, false));
    assert_refused(urLoaderConfigSetMockingEnabled(config, true), UNSUPPORTED_FEATURE);
    assert_success(urLoaderConfigRelease(config));
    assert_success(urLoaderConfigRelease(config));
    assert_refused(urLoaderConfigRelease(config), INVALID_VALUE);
    assert_refused(urLoaderInit(0, config), INVALID_VALUE);
    assert_refused(urLoaderConfigRelease(NULL), INVALID_NULL_HANDLE);
}

UNIT_TEST(getters_accept_earlier_versions) {
    ur_queue_dditable_t table = {0};
    assert_refused(urGetQueueProcAddrTable(UR_API_VERSION_CURRENT + 1, &table),
                   UNSUPPORTED_VERSION);
    assert_refused(urGetQueueProcAddrTable(UR_API_VERSION_CURRENT, NULL), INVALID_NULL_POINTER);
    assert_success(urGetQueueProcAddrTable(UR_API_VERSION_0_10, &table));
    assert_refused(table.pfnFinish(NULL), UNINITIALIZED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(init_and_teardown_nest),
        cmocka_unit_test(only_returned_handles_hold_references),
        cmocka_unit_test(threads_and_forks_share_the_loader),
        cmocka_unit_test(the_later_error_is_the_last),
        cmocka_unit_test(arrays_that_dispatch_are_checked),
        cmocka_unit_test(configs_work_before_init),
        cmocka_unit_test(getters_accept_earlier_versions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
