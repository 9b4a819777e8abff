// Device health on the stand-ins, for an adapter that shows their devices. A library is started
// once in a process, so each test is run in one of its own.
#include "test/drivers/health/readings.h"

#include "test/conformance/fixture/fixture.h"
#include "util/file.h"

#include <dlfcn.h>

const struct known_fault known_faults[] = {{.reason = NULL}};

#define READING(device, name) QUERY(int32_t, urDeviceGetInfo, device, UR_DEVICE_INFO_##name)
#define UNKNOWN(device, name)                                                                      \
    REFUSED(UNSUPPORTED_ENUMERATION,                                                               \
            urDeviceGetInfo(device, UR_DEVICE_INFO_##name, 0, NULL, &(size_t){0}))

static bool has_started(void) {
    if (platform_backend() == UR_BACKEND_LEVEL_ZERO) {
        void *driver = dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW | RTLD_NOLOAD);
        assert_non_null(driver);
        return *(const unsigned *)dlsym(driver, "sysman_starts") > 0;
    }
    SCOPED_TEXT(maps);
    assert_true(file_read_path("/proc/self/maps", &maps));
    return strstr(maps.data, "/libnvidia-ml.") || strstr(maps.data, "/libamd_smi.");
}

TEST(are_each_devices_own_and_start_the_library) {
    ur_device_handle_t first = fixture.device;
    ur_device_handle_t second = second_device();
    new_words(1);
    bool had_neighbours = has_neighbours();
    assert_false(has_started());

    assert_int_equal(READING(second, CURRENT_CLOCK_THROTTLE_REASONS), 0);
    assert_int_equal(READING(second, FAN_SPEED), FAN_PERCENT);
    UNKNOWN(second, MIN_POWER_LIMIT);
    UNKNOWN(second, MAX_POWER_LIMIT);
    assert_int_equal(READING(first, CURRENT_CLOCK_THROTTLE_REASONS),
                     UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP |
                         UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT);
    UNKNOWN(first, FAN_SPEED);
    assert_int_equal(READING(first, MIN_POWER_LIMIT), LEAST_MILLIWATTS);
    assert_int_equal(READING(first, MAX_POWER_LIMIT), MOST_MILLIWATTS);

    assert_true(has_started());
    assert_int_equal(has_neighbours(), had_neighbours);
}

TEST(are_unknown_when_the_library_does_not_start) {
    assert_int_equal(setenv(HEALTH_FAILS, "1", 1), 0);
    UNKNOWN(fixture.device, MAX_POWER_LIMIT);
    UNKNOWN(fixture.device, CURRENT_CLOCK_THROTTLE_REASONS);
    CONTAINS(last_error(), "nit");
    new_words(1);
}
