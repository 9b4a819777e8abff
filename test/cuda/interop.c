// Memory and streams that the client got from the driver itself. The harness checks for leaks.
#include "test/cuda/harness.h"

#include <stdio.h>
#include <sys/mman.h>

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

// A plain free goes to the driver here, as neighbours.c checks.
TEST(memory_freed_in_order_waits_for_unseen_work) {
    start();
    ur_native_handle_t stream = 0;
    OK(urQueueGetNativeHandle(fixture.queue, NULL, &stream));
    void *memory = disown(new_usm(UR_USM_TYPE_DEVICE, NULL, KIB));
    OK(urQueueFinish(fixture.queue));
    control->pause(true);
    assert_int_equal(cuda.cuMemsetD8Async((CUdeviceptr)memory, 1, KIB, (CUstream)stream),
                     CUDA_SUCCESS);
    OK(urEnqueueUSMFreeExp(fixture.queue, NULL, memory, NO_EVENTS));
    bool is_reused = new_usm(UR_USM_TYPE_DEVICE, NULL, KIB) == memory;
    bool is_empty = QUERY(ur_bool_t, urQueueGetInfo, fixture.queue, UR_QUEUE_INFO_EMPTY);
    control->pause(false);
    assert_false(is_reused);
    assert_false(is_empty);
    assert_int_equal(type_of(memory), UR_USM_TYPE_UNKNOWN);
}

TEST(what_a_kernel_printed_comes_out_after_polling) {
    start();
    ur_event_handle_t *event = new_event();
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    char printed[16] = "";
    FILE *terminal = stdout;
    stdout = fmemopen(printed, sizeof printed, "w");
    control->plant_output("hello");
    ur_result_t result = LAUNCH(fixture.queue, kernel, .global = {1}, .event = event);
    bool has_ended = EVENTUALLY(event_status(*event) == UR_EVENT_STATUS_COMPLETE);
    ur_result_t finished = urQueueFinish(fixture.queue);
    fclose(stdout);
    stdout = terminal;
    assert_true(result == UR_RESULT_SUCCESS && has_ended && finished == UR_RESULT_SUCCESS);
    assert_string_equal(printed, "hello");
}

TEST(importing_read_only_pages_is_only_a_hint) {
    start();
    const size_t size = 64 * KIB;
    void *zeros = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *memory = new_usm(UR_USM_TYPE_DEVICE, random_bytes(size), size);
    OK(urUSMImportExp(fixture.context, zeros, size));
    upload(memory, zeros, size);
    OK(urUSMReleaseExp(fixture.context, zeros));
    SAME_BYTES(download(memory, size), zeros, size);
}

TEST(copies_may_pass_the_end_of_imported_memory) {
    start();
    const size_t size = 64 * KIB;
    uint8_t *bytes = random_bytes(size);
    uint8_t *back = scratch(size);
    void *memory = new_usm(UR_USM_TYPE_DEVICE, NULL, size);
    OK(urUSMImportExp(fixture.context, bytes, 10000));
    OK(urUSMImportExp(fixture.context, bytes + 10000, 20000));
    OK(urUSMImportExp(fixture.context, back, 5000));
    upload(memory, bytes, size);
    OK(urEnqueueUSMMemcpy(fixture.queue, true, back, memory, size, NO_EVENTS));
    SAME_BYTES(back, bytes, size);
    memset(back, 0, size);
    OK(urEnqueueUSMMemcpy2D(fixture.queue, true, back, KIB, memory, KIB, KIB - 4, 64, NO_EVENTS));
    for (size_t row = 0; row < 64; row++) {
        SAME_BYTES(back + row * KIB, bytes + row * KIB, KIB - 4);
    }
    OK(urUSMReleaseExp(fixture.context, bytes));
    OK(urUSMReleaseExp(fixture.context, bytes + 10000));
    OK(urUSMReleaseExp(fixture.context, back));
}

TEST(sizes_are_limited_by_what_the_driver_gives) {
    CONFIGURE(MEMORY_MIB, 64);
    start();
    new_usm(UR_USM_TYPE_HOST, NULL, 100 * MIB);
    new_usm(UR_USM_TYPE_SHARED, NULL, 100 * MIB);
    // It stands for what the driver takes for itself.
    new_usm(UR_USM_TYPE_DEVICE, NULL, 4 * MIB);
    size_t claimed = DEVICE_INFO(uint64_t, MAX_MEM_ALLOC_SIZE);
    OK(urUSMFree(fixture.context, disown(new_usm(UR_USM_TYPE_DEVICE, NULL, claimed))));
    new_usm(UR_USM_TYPE_DEVICE, NULL, 58 * MIB);
}

TEST(an_image_can_have_cached_memory) {
    CONFIGURE(MEMORY_MIB, 64);
    start();
    OK(urUSMFree(fixture.context, disown(new_usm(UR_USM_TYPE_DEVICE, NULL, 48 * MIB))));
    assert_true(census().device_bytes[0] >= 48 * MIB);
    const ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    const ur_image_desc_t shape = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = 2048,
                                   .height = 1024,
                                   .depth = 1};
    OK(urMemImageCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, &format, &shape, NULL,
                        kept_slot(KIND_BUFFER)));
    assert_in_range(census().device_bytes[0], 32 * MIB, 33 * MIB);
}
