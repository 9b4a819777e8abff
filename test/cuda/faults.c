// A kernel's fault has its own code and the vendor's name for it, and spares the other device.
#include "test/cuda/harness.h"

static void check_fault(int fault, ur_result_t expected, const char *name) {
    start();
    ur_device_handle_t other = second_device();
    ur_event_handle_t *event = new_event();
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    control->pause(true);
    control->plant_fault(fault);
    OK(LAUNCH(fixture.queue, kernel, .global = {1}, .event = event));
    control->pause(false);
    assert_int_equal(urEventWait(1, event), expected);

    const char *message = NULL;
    int32_t vendor_code = 0;
    urAdapterGetLastError(fixture.adapter, &message, &vendor_code);
    CONTAINS(message, name);
    assert_int_equal(vendor_code, fault);
    assert_int_equal(LAUNCH(fixture.queue, kernel, .global = {1}), expected);
    assert_int_equal(urQueueFinish(fixture.queue), expected);
    OK(urQueueRelease(disown(fixture.queue)));
    release_kept();

    fixture.device = other;
    fixture.context = new_context(1, &other);
    fixture.queue = new_queue(IN_ORDER);
    assert_int_equal(download_word(new_usm(UR_USM_TYPE_DEVICE, &(uint32_t){7}, WORD)), 7);
    // The driver frees nothing in a context that has faulted.
    skip_cleanup();
}

TEST(illegal_address) {
    check_fault(CUDA_ERROR_ILLEGAL_ADDRESS, UR_RESULT_ERROR_DEVICE_LOST,
                is_hip() ? "hipErrorIllegalAddress" : "CUDA_ERROR_ILLEGAL_ADDRESS");
}

TEST(failed_assertion) {
    check_fault(CUDA_ERROR_ASSERT, UR_RESULT_ERROR_ADAPTER_SPECIFIC,
                is_hip() ? "hipErrorAssert" : "CUDA_ERROR_ASSERT");
}

static void check_sticky_fault(int fault, const char *name) {
    if (is_hip()) {
        unsupported("HIP has no such error");
    }
    check_fault(fault, UR_RESULT_ERROR_DEVICE_LOST, name);
}

TEST(contained_fault) {
    check_sticky_fault(CUDA_ERROR_CONTAINED, "CUDA_ERROR_CONTAINED");
}

TEST(tensor_memory_leak) {
    check_sticky_fault(CUDA_ERROR_TENSOR_MEMORY_LEAK, "CUDA_ERROR_TENSOR_MEMORY_LEAK");
}

TEST(terminated_client) {
    check_sticky_fault(CUDA_ERROR_MPS_CLIENT_TERMINATED, "CUDA_ERROR_MPS_CLIENT_TERMINATED");
}

TEST(external_device) {
    check_sticky_fault(CUDA_ERROR_EXTERNAL_DEVICE, "CUDA_ERROR_EXTERNAL_DEVICE");
}
