// urDeviceGetSelected, over the devices that fake_adapter.c describes.
#include "test/loader/fixture.h"
#include "util/numbers.h"
#include "util/text.h"

static struct fixture fixture;

static uint32_t outstanding_references(void) {
    ur_device_handle_t device;
    uint32_t count = 0;
    assert_success(urDeviceGet(fixture.platforms[0][0], UR_DEVICE_TYPE_ALL, 1, &device, NULL));
    assert_success(urDeviceRelease(device));
    assert_success(
        urDeviceGetInfo(device, UR_DEVICE_INFO_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void expect(const char *selector, ur_device_type_t type, const char *expected) {
    setenv("ONEAPI_DEVICE_SELECTOR", selector, 1);
    struct text names = {0};
    for (size_t i = 0; i < 2; i++) {
        ur_device_handle_t devices[16];
        uint32_t counted = 0;
        uint32_t count = 0;
        assert_success(urDeviceGetSelected(fixture.platforms[0][i], type, 0, NULL, &counted));
        assert_success(urDeviceGetSelected(fixture.platforms[0][i], type, 16, devices, &count));
        assert_int_equal(count, counted);
        assert_int_equal(outstanding_references(), count);
        for (uint32_t j = 0; j < count; j++) {
            char name[8];
            assert_success(
                urDeviceGetInfo(devices[j], UR_DEVICE_INFO_NAME, sizeof name, name, NULL));
            text_format(&names, "%s%s", names.size > 0 ? " " : "", name);
            assert_success(urDeviceRelease(devices[j]));
        }
    }
    assert_string_equal(text_string(&names), expected);
    text_deinit(&names);
}

UNIT_TEST(selectors_take_their_devices) {
    static const char *const cases[][2] = {
        {"", "0 1 2"},
        {" ; ", "0 1 2"},
        {"*:*", "0 1 2"},
        {"cuda", "0 1 2"},
        {"hip:*", ""},
        {"cuda:gpu", "0 1"},
        {" CUDA : Cpu , 0 , ; ", "0 2"},
        {"cuda:2", "2"},
        {"*:0", "0 2"},
        {"cuda:1,0,1;*:gpu", "0 1"},
        {"cuda:4321", ""},
        {"!cuda:1", "0 2"},
        {"! *:*", ""},
        {"!cuda:cpu;cuda:*", "0 1"},
        {"cuda:1.1", "1.1"},
        {"*:*.*", "1.0 1.1"},
        {"cuda:gpu.0", "1.0"},
        {"cuda:0.0", ""},
        {"cuda:1,1.0.1,1.1.1", "1 1.0.1 1.1.1"},
        {"cuda:1.*.*;!cuda:1.0", "1.1.0 1.1.1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(cases[i][0], UR_DEVICE_TYPE_ALL, cases[i][1]);
    }
}

UNIT_TEST(the_type_narrows_the_selection) {
    expect("cuda:1,2", UR_DEVICE_TYPE_CPU, "2");
    expect("cuda:1,2", UR_DEVICE_TYPE_GPU, "1");
    expect("cuda:gpu", UR_DEVICE_TYPE_DEFAULT, "0");
}

UNIT_TEST(a_short_array_takes_the_first) {
    unsetenv("ONEAPI_DEVICE_SELECTOR");
    ur_platform_handle_t platform = fixture.platforms[0][0];
    ur_device_handle_t devices[2] = {0};
    uint32_t count = 0;
    assert_refused(urDeviceGetSelected(NULL, UR_DEVICE_TYPE_ALL, 0, NULL, &count),
                   INVALID_NULL_HANDLE);
    assert_refused(urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 0, devices, NULL),
                   INVALID_SIZE);
    assert_success(urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 1, devices, &count));
    assert_int_equal(count, 2);
    assert_null(devices[1]);
    assert_int_equal(outstanding_references(), 1);
    assert_success(urDeviceRelease(devices[0]));
}

static void expect_refusal(const char *selector, const char *part) {
    uint32_t count = 0;
    setenv("ONEAPI_DEVICE_SELECTOR", selector, 1);
    assert_refused(
        urDeviceGetSelected(fixture.platforms[0][0], UR_DEVICE_TYPE_ALL, 0, NULL, &count),
        INVALID_VALUE);
    assert_contains(last_error(fixture.adapters[0]), "ONEAPI_DEVICE_SELECTOR");
    assert_contains(last_error(fixture.adapters[0]), part);
}

UNIT_TEST(malformed_selectors_name_the_bad_part) {
    static const char *const cases[][2] = {
        {"cdua:0", "\"cdua\" is no backend"},
        {":0", "no backend"},
        {"!", "no backend"},
        {"*", "no device"},
        {"cuda:", "no device"},
        {"cuda:0,,2", "no device"},
        {"cuda:0,hip:1", "\"hip:1\""},
        {"cuda:-1", "\"-1\""},
        {"cuda:4294967296", "\"4294967296\""},
        {"*:0.1.2.3", "\"0.1.2.3\""},
        {"*:*.", "\"*.\""},
        {"*:*.0", "\"*.0\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(cases[i][0], cases[i][1]);
    }
}

UNIT_TEST(limits_are_stated) {
    struct text selector = {0};
    for (int i = 0; i < 256; i++) {
        text_add(&selector, "!hip:0;");
    }
    expect(text_string(&selector), UR_DEVICE_TYPE_ALL, "0 1 2");
    text_add(&selector, "!hip:0");
    expect_refusal(text_string(&selector), "more than 256");
    text_format(&selector, "%8192s", "");
    expect_refusal(text_string(&selector), "longer than 8192");
    text_deinit(&selector);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selectors_take_their_devices),
        cmocka_unit_test(the_type_narrows_the_selection),
        cmocka_unit_test(a_short_array_takes_the_first),
        cmocka_unit_test(malformed_selectors_name_the_bad_part),
        cmocka_unit_test(limits_are_stated),
    };
    fixture = fixture_open(NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(&fixture);
    return failures;
}
