// Memory that the program got from HIP, and rows within memory that HIP knows.
#include "test/bindings/hip/runtime.h"

#define GIB (KIB * MIB)

TEST(sizes_past_32_bits_are_whole) {
    if (DEVICE_INFO(uint64_t, GLOBAL_MEM_SIZE) < 6 * GIB) {
        unsupported("the device is too small");
    }
    for (size_t size = 3 * GIB; size <= 5 * GIB; size += GIB) {
        char *memory = NULL;
        assert_int_equal(HIP(hipMalloc)((void **)&memory, size), hipSuccess);
        assert_int_equal(QUERY(size_t, urUSMGetMemAllocInfo, fixture.context, memory + size - 1,
                               UR_USM_ALLOC_INFO_SIZE),
                         size);
        ur_mem_native_properties_t owned = {UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES, NULL, true};
        ur_mem_handle_t buffer = NULL;
        OK(urMemBufferCreateWithNativeHandle((uintptr_t)memory, fixture.context, &owned, &buffer));
        assert_int_equal(QUERY(size_t, urMemGetInfo, buffer, UR_MEM_INFO_SIZE), size);
        uint8_t *last = random_bytes(KIB);
        OK(urEnqueueMemBufferWrite(fixture.queue, buffer, true, size - KIB, KIB, last, NO_EVENTS));
        SAME_BYTES(download(memory + size - KIB, KIB), last, KIB);
        OK(urMemRelease(buffer));
    }
}

static void check_description(const char *start, size_t size, ur_usm_type_t type) {
    const char *inside = start + size / 2;
    ur_context_handle_t context = fixture.context;
    assert_int_equal(
        QUERY(ur_usm_type_t, urUSMGetMemAllocInfo, context, inside, UR_USM_ALLOC_INFO_TYPE), type);
    assert_ptr_equal(
        QUERY(void *, urUSMGetMemAllocInfo, context, inside, UR_USM_ALLOC_INFO_BASE_PTR), start);
    assert_int_equal(QUERY(size_t, urUSMGetMemAllocInfo, context, inside, UR_USM_ALLOC_INFO_SIZE),
                     size);
}

TEST(each_kind_is_described) {
    void *memory = NULL;
    assert_int_equal(HIP(hipMalloc)(&memory, MIB), hipSuccess);
    check_description(memory, MIB, UR_USM_TYPE_DEVICE);
    assert_int_equal(HIP(hipFree)(memory), hipSuccess);
    assert_int_equal(HIP(hipMallocManaged)(&memory, MIB, hipMemAttachGlobal), hipSuccess);
    check_description(memory, MIB, UR_USM_TYPE_SHARED);
    assert_int_equal(HIP(hipFree)(memory), hipSuccess);
    assert_int_equal(HIP(hipHostMalloc)(&memory, MIB, 0), hipSuccess);
    check_description(memory, MIB, UR_USM_TYPE_HOST);
    assert_int_equal(HIP(hipHostFree)(memory), hipSuccess);
}

TEST(the_programs_registration_outlives_an_import) {
    char *memory = scratch(MIB);
    assert_int_equal(HIP(hipHostRegister)(memory, MIB, 0), hipSuccess);
    OK(urUSMImportExp(fixture.context, memory, MIB));
    OK(urUSMReleaseExp(fixture.context, memory));
    check_description(memory, MIB, UR_USM_TYPE_HOST);
    assert_int_equal(HIP(hipHostUnregister)(memory), hipSuccess);
}

enum {
    OFFSET = 256,
    ROW = 24,
    PITCH = 40,
    ROWS = 5,
    SLICES = 3,
    SLICE_PITCH = PITCH * ROWS,
    // With room for a copy that goes astray.
    SIZE = 4 * (OFFSET + SLICE_PITCH * SLICES),
};

static void check_rows_inside(char *memory) {
    uint8_t *model = random_bytes(SIZE);
    uint8_t *source = random_bytes(SIZE);
    upload(memory, model, SIZE);
    OK(urEnqueueUSMFill2D(fixture.queue, memory + OFFSET, PITCH, 1, "#", ROW, ROWS, NO_EVENTS));
    for (size_t row = 0; row < ROWS; row++) {
        memset(model + OFFSET + row * PITCH, '#', ROW);
    }
    SAME_BYTES(download(memory, SIZE), model, SIZE);

    ur_mem_handle_t buffer = new_buffer(source, SIZE);
    const ur_rect_offset_t corner = {0, 0, 0};
    for (size_t slices = 1; slices <= SLICES; slices += SLICES - 1) {
        OK(urEnqueueMemBufferReadRect(fixture.queue, buffer, false, corner, corner,
                                      (ur_rect_region_t){ROW, ROWS, slices}, PITCH, SLICE_PITCH,
                                      PITCH, SLICE_PITCH, memory + OFFSET, NO_EVENTS));
        for (size_t row = 0; row < ROWS * slices; row++) {
            memcpy(model + OFFSET + row * PITCH, source + row * PITCH, ROW);
        }
        SAME_BYTES(download(memory, SIZE), model, SIZE);
    }
}

TEST(rows_inside_usm_are_all_reached) {
    FOR_EACH_USM(type) {
        check_rows_inside(new_usm(type, NULL, SIZE));
    }
}

TEST(rows_inside_the_programs_memory_are_all_reached) {
    void *memory = NULL;
    assert_int_equal(HIP(hipHostMalloc)(&memory, SIZE, 0), hipSuccess);
    check_rows_inside(memory);
    assert_int_equal(HIP(hipHostFree)(memory), hipSuccess);
    assert_int_equal(HIP(hipMalloc)(&memory, SIZE), hipSuccess);
    check_rows_inside(memory);
    assert_int_equal(HIP(hipFree)(memory), hipSuccess);
}
