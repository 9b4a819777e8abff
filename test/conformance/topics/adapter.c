// Adapters and platforms.
#include "test/conformance/fixture/fixture.h"

#define ADAPTER_INFO(type, name)                                                                   \
    QUERY(type, urAdapterGetInfo, fixture.adapter, UR_ADAPTER_INFO_##name)
#define PLATFORM_TEXT(name) QUERY_TEXT(urPlatformGetInfo, fixture.platform, UR_PLATFORM_INFO_##name)

TEST(is_listed_and_spare_slots_are_left_alone) {
    uint32_t count = 0;
    OK(urAdapterGet(0, NULL, &count));
    ur_adapter_handle_t *adapters = scratch((count + 3) * sizeof *adapters);
    OK(urAdapterGet(count + 3, adapters, NULL));
    unsigned appearances = 0;
    for (uint32_t i = 0; i < count; i++) {
        appearances += adapters[i] == fixture.adapter;
        OK(urAdapterRelease(adapters[i]));
    }
    assert_int_equal(appearances, 1);
    assert_null(adapters[count]);
}

TEST(counts_references) {
    uint32_t before = ADAPTER_INFO(uint32_t, REFERENCE_COUNT);
    OK(urAdapterRetain(fixture.adapter));
    assert_int_equal(ADAPTER_INFO(uint32_t, REFERENCE_COUNT), before + 1);
    OK(urAdapterRelease(fixture.adapter));
    assert_int_equal(ADAPTER_INFO(uint32_t, REFERENCE_COUNT), before);
}

TEST(agrees_with_its_platform) {
    ur_backend_t backend = ADAPTER_INFO(ur_backend_t, BACKEND);
    assert_in_range(backend, UR_BACKEND_LEVEL_ZERO, UR_BACKEND_OFFLOAD);
    assert_int_equal(
        QUERY(ur_backend_t, urPlatformGetInfo, fixture.platform, UR_PLATFORM_INFO_BACKEND),
        backend);
    assert_ptr_equal(
        QUERY(ur_adapter_handle_t, urPlatformGetInfo, fixture.platform, UR_PLATFORM_INFO_ADAPTER),
        fixture.adapter);
    assert_true(ADAPTER_INFO(uint32_t, VERSION) >= 1);
}

TEST(loader_starts_and_stops_in_nested_pairs) {
    OK(urLoaderInit(0, NULL));
    OK(urLoaderTearDown());
    check_runtime_works();
}

TEST(lists_the_same_platforms_each_time) {
    uint32_t count = 0;
    OK(urPlatformGet(fixture.adapter, 0, NULL, &count));
    ur_platform_handle_t *platforms = scratch((count + 1) * sizeof *platforms);
    OK(urPlatformGet(fixture.adapter, count + 1, platforms, NULL));
    unsigned appearances = 0;
    for (uint32_t i = 0; i < count; i++) {
        appearances += platforms[i] == fixture.platform;
    }
    assert_int_equal(appearances, 1);
    assert_null(platforms[count]);
}

TEST(platform_describes_itself) {
    assert_string_not_equal(PLATFORM_TEXT(NAME), "");
    assert_string_not_equal(PLATFORM_TEXT(VENDOR_NAME), "");
    assert_string_not_equal(PLATFORM_TEXT(VERSION), "");
    CONTAINS(PLATFORM_TEXT(PROFILE), "_PROFILE");
    assert_non_null(PLATFORM_TEXT(EXTENSIONS));
    ur_api_version_t version = 0;
    OK(urPlatformGetApiVersion(fixture.platform, &version));
    assert_int_equal(version, UR_API_VERSION_CURRENT);
}

// libsycl throws when one of these is refused.
TEST(platform_translates_the_compilers_options) {
    static const char *const given[] = {"",
                                        "-O0",
                                        "-O1",
                                        "-O2",
                                        "-O3",
                                        "-ftarget-compile-fast",
                                        "-foffload-fp32-prec-div",
                                        "-foffload-fp32-prec-sqrt"};
    const char *option = NULL;
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        describe_case("\"%s\"", given[i]);
        option = NULL;
        OK(urPlatformGetBackendOption(fixture.platform, given[i], &option));
        assert_non_null(option);
    }
    REFUSED(INVALID_VALUE, urPlatformGetBackendOption(fixture.platform, "-nonsense", &option));
}

YOKE_TEST(counts_live_objects) {
    uint64_t before = live_objects();
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    assert_int_equal(live_objects(), before + 1);
    OK(urQueueRelease(disown(queue)));
    assert_true(EVENTUALLY(live_objects() == before));
}

static void count_errors(ur_logger_level_t level, const char *message, void *count) {
    *(unsigned *)count += level == UR_LOGGER_LEVEL_ERROR && strstr(message, "-nonsense");
}

YOKE_TEST(logger_callback_hears_errors_from_its_level_up) {
    static unsigned heard;
    const char *option = NULL;
    OK(urAdapterSetLoggerCallback(fixture.adapter, count_errors, &heard, UR_LOGGER_LEVEL_ERROR));
    REFUSED(INVALID_VALUE, urPlatformGetBackendOption(fixture.platform, "-nonsense", &option));
    OK(urAdapterSetLoggerCallbackLevel(fixture.adapter, UR_LOGGER_LEVEL_QUIET));
    REFUSED(INVALID_VALUE, urPlatformGetBackendOption(fixture.platform, "-nonsense", &option));
    assert_int_equal(heard, 1);
}
