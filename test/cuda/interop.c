// Memory and streams that the client got from the driver itself. The harness checks for leaks.
#include "test/cuda/harness.h"

static ur_usm_type_t type_of(const void *pointer) {
    return QUERY(ur_usm_type_t, urUSMGetMemAllocInfo, fixture.context, pointer,
                 UR_USM_ALLOC_INFO_TYPE);
}

TEST(drivers_memory_is_known_and_can_be_given_away) {
    start();
    CUdeviceptr address = 0;
    assert_int_equal(cuda.cuMemAlloc_v2(&address, KIB), CUDA_SUCCESS);
    char *memory = (char *)address;
    assert_int_equal(type_of(memory + 8), UR_USM_TYPE_DEVICE);
    assert_ptr_equal(QUERY(void *, urUSMGetMemAllocInfo, fixture.context, memory + 8,
                           UR_USM_ALLOC_INFO_BASE_PTR),
                     memory);
    uint8_t *bytes = random_bytes(KIB);
    upload(memory, bytes, KIB);

    ur_mem_native_properties_t owned = {UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES, NULL, true};
    ur_mem_handle_t buffer = NULL;
    OK(urMemBufferCreateWithNativeHandle(address, fixture.context, &owned, &buffer));
    SAME_BYTES(read_buffer(buffer, KIB), bytes, KIB);
    OK(urMemRelease(buffer));
    assert_int_equal(type_of(memory), UR_USM_TYPE_UNKNOWN);
}

TEST(freed_memory_waits_for_unseen_work) {
    start();
    ur_native_handle_t stream = 0;
    OK(urQueueGetNativeHandle(fixture.queue, NULL, &stream));
    void *memory = disown(new_usm(UR_USM_TYPE_DEVICE, NULL, KIB));
    OK(urQueueFinish(fixture.queue));
    control->pause(true);
    assert_int_equal(cuda.cuMemsetD8Async((CUdeviceptr)memory, 1, KIB, (CUstream)stream),
                     CUDA_SUCCESS);
    OK(urUSMFree(fixture.context, memory));
    bool is_reused = new_usm(UR_USM_TYPE_DEVICE, NULL, KIB) == memory;
    bool is_empty = QUERY(ur_bool_t, urQueueGetInfo, fixture.queue, UR_QUEUE_INFO_EMPTY);
    control->pause(false);
    assert_false(is_reused);
    assert_false(is_empty);
    assert_int_equal(type_of(memory), UR_USM_TYPE_UNKNOWN);
}
