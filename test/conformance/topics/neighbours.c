// Whether Yoke knows of other users of the driver. Each topic starts in a process with none.
#include "test/conformance/fixture/fixture.h"

YOKE_TEST(a_native_handle_makes_one_and_what_yoke_loads_does_not) {
    if (fixture.runs_all_in_one_process && has_neighbours()) {
        unsupported("an earlier test has shared a native handle");
    }
    check_runtime_works();
    assert_false(has_neighbours());
    ur_native_handle_t native = 0;
    if (urDeviceGetNativeHandle(fixture.device, &native) == UR_RESULT_SUCCESS) {
        assert_true(has_neighbours());
        check_runtime_works();
    }
}
