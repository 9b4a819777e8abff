// What a device tells of its clock, its fan and its power limits.
#include "test/conformance/fixture/fixture.h"

static int32_t reading(ur_device_info_t query) {
    int32_t value = -1;
    ur_result_t result = urDeviceGetInfo(fixture.device, query, sizeof value, &value, NULL);
    // Intel's adapters give -1 for what is not known.
    if (result == UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION ||
        (result == UR_RESULT_SUCCESS && value == -1 && !fixture.is_yoke)) {
        unsupported("the device does not tell: %s", last_error());
    }
    OK(result);
    return value;
}

TEST(throttle_reasons_are_known_flags) {
    uint32_t reasons = (uint32_t)reading(UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS);
    assert_int_equal(reasons & UR_DEVICE_THROTTLE_REASONS_FLAGS_MASK, 0);
}

// NVIDIA's fans may pass what it calls their maximum.
TEST(the_fans_speed_is_a_percentage) {
    assert_in_range(reading(UR_DEVICE_INFO_FAN_SPEED), 0, 150);
}

TEST(power_limits_are_a_range_of_milliwatts) {
    int32_t most = reading(UR_DEVICE_INFO_MAX_POWER_LIMIT);
    assert_in_range(most, 1000, 10000000);
    assert_in_range(reading(UR_DEVICE_INFO_MIN_POWER_LIMIT), 0, most);
}
