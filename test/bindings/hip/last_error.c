// What the program's own hipGetLastError reports after calls to Yoke.
#include "test/bindings/hip/runtime.h"

#define FIRST_VERSION_TO_KEEP_ERRORS 70000000
#define STAGED_BYTES (8 * MIB)

static void make_a_kernel(void) {
    new_kernel(suite_program(), "add");
}

static void ask_about_pageable_memory(void) {
    assert_int_equal(QUERY(ur_usm_type_t, urUSMGetMemAllocInfo, fixture.context, random_bytes(KIB),
                           UR_USM_ALLOC_INFO_TYPE),
                     UR_USM_TYPE_UNKNOWN);
}

static void copy_much_pageable_memory(void) {
    new_usm(UR_USM_TYPE_DEVICE, scratch(STAGED_BYTES), STAGED_BYTES);
}

static void poll_an_event(void) {
    event_status(store_slowly(fixture.queue, POINTER(new_words(1)), 1));
}

static void import_registered_memory(void) {
    ur_context_handle_t other = new_context(1, &fixture.device);
    void *memory = scratch(MIB);
    OK(urUSMImportExp(other, memory, MIB));
    OK(urUSMImportExp(fixture.context, memory, MIB));
    OK(urUSMReleaseExp(fixture.context, memory));
    OK(urUSMReleaseExp(other, memory));
}

static const struct {
    const char *name;
    void (*run)(void);
} actions[] = {
    {"making a kernel", make_a_kernel},
    {"asking about pageable memory", ask_about_pageable_memory},
    {"copying much pageable memory", copy_much_pageable_memory},
    {"polling an event", poll_an_event},
    {"importing registered memory", import_registered_memory},
};

TEST(successes_leave_none) {
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        describe_case("%s", actions[i].name);
        actions[i].run();
        hipError_t left = HIP(hipGetLastError)();
        CHECK(left == hipSuccess, "error %d was left", left);
    }
}

TEST(failures_leave_none) {
    void *memory = NULL;
    void *held = new_usm(UR_USM_TYPE_DEVICE, NULL, 64 * MIB);
    size_t all = DEVICE_INFO(uint64_t, GLOBAL_MEM_SIZE);
    REFUSED(OUT_OF_DEVICE_MEMORY, try_allocate(UR_USM_TYPE_DEVICE, NULL, all, &memory));
    assert_int_equal(HIP(hipGetLastError)(), hipSuccess);
    REFUSED(INVALID_VALUE,
            urEnqueueDeviceGlobalVariableRead(fixture.queue, suite_program(), "absent", true, WORD,
                                              0, held, NO_EVENTS));
    assert_int_equal(HIP(hipGetLastError)(), hipSuccess);
}

TEST(the_programs_own_stays) {
    int version = 0;
    assert_int_equal(HIP(hipRuntimeGetVersion)(&version), hipSuccess);
    if (version < FIRST_VERSION_TO_KEEP_ERRORS) {
        unsupported("HIP 6 forgets an error at any later call");
    }
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        describe_case("%s", actions[i].name);
        assert_int_equal(HIP(hipSetDevice)(-1), hipErrorInvalidDevice);
        actions[i].run();
        hipError_t left = HIP(hipGetLastError)();
        CHECK(left == hipErrorInvalidDevice, "the error became %d", left);
    }
}
