// A driver that is missing something, or does not start, costs only its own devices, and says why.
#include "test/cuda/harness.h"

// Checks that the adapter has no platforms while the host still works, and gives the reason.
static const char *absence_reason(void) {
    ur_backend_t absent = is_hip() ? UR_BACKEND_HIP : UR_BACKEND_CUDA;
    setenv("ONEAPI_DEVICE_SELECTOR", is_hip() ? "hip:*;native_cpu:*" : "cuda:*;native_cpu:*", 1);
    start();
    assert_int_equal(
        QUERY(ur_backend_t, urAdapterGetInfo, fixture.adapter, UR_ADAPTER_INFO_BACKEND),
        UR_BACKEND_NATIVE_CPU);
    check_runtime_works();

    ur_adapter_handle_t adapters[2];
    uint32_t count = 0;
    const char *reason = "";
    OK(urAdapterGet(2, adapters, &count));
    for (uint32_t i = 0; i < count; i++) {
        if (QUERY(ur_backend_t, urAdapterGetInfo, adapters[i], UR_ADAPTER_INFO_BACKEND) == absent) {
            uint32_t platforms = 1;
            OK(urPlatformGet(adapters[i], 0, NULL, &platforms));
            assert_int_equal(platforms, 0);
            reason = QUERY_TEXT(urAdapterGetInfo, adapters[i], YOKE_ADAPTER_INFO_ABSENCE_REASON);
        }
        OK(urAdapterRelease(adapters[i]));
    }
    return reason;
}

TEST(driver_has_no_device) {
    CONFIGURE(DEVICES, 0);
    CONTAINS(absence_reason(), is_hip() ? "hipErrorNoDevice" : "CUDA_ERROR_NO_DEVICE");
}

TEST(driver_fails_to_start) {
    CONFIGURE(INIT_RESULT, 304);
    CONTAINS(absence_reason(),
             is_hip() ? "hipErrorOperatingSystem" : "CUDA_ERROR_OPERATING_SYSTEM");
}

TEST(driver_cannot_describe_one_device) {
    control->plan_failure(
        &(struct simulator_failure){.prefix = "cuDeviceTotalMem", .result = CUDA_ERROR_UNKNOWN});
    start();
    CONTAINS(QUERY_TEXT(urDeviceGetInfo, fixture.device, UR_DEVICE_INFO_NAME), "GPU 1");
    check_runtime_works();
}

// The tests below each need their own variant of the driver.

TEST(without_required_symbol) {
    CONTAINS(absence_reason(), "cuLaunchCooperativeKernel");
}

TEST(without_optional_symbols) {
    assert_null(cuda.cuFuncGetParamInfo);
    start();
    check_runtime_works();
    second_device();
    assert_false(DEVICE_INFO(ur_kernel_launch_properties_flags_t, KERNEL_LAUNCH_CAPABILITIES) &
                 UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION);
    void *shared = new_usm(UR_USM_TYPE_SHARED, NULL, KIB);
    OK(urEnqueueUSMPrefetch(fixture.queue, shared, KIB, 0, NO_EVENTS));
    assert_int_equal(control->calls("cuMemPrefetchAsync"), 1);
}

TEST(with_rocm_5) {
    const char *reason = absence_reason();
    CONTAINS(reason, "5.3");
    CONTAINS(reason, "ROCm 6");
}
