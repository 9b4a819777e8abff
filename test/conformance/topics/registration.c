// The client's own memory as host USM.
#include "test/conformance/fixture/fixture.h"

#include <sys/mman.h>

#define SIZE (64 * KIB)
#define COUNT (SIZE / WORD)

// Whole pages, of any size that a system has.
static uint32_t *new_pages(void) {
    uint32_t *pages = (uint32_t *)align_up((uintptr_t)scratch(2 * SIZE), SIZE);
    for (uint32_t i = 0; i < COUNT; i++) {
        pages[i] = i;
    }
    return pages;
}

static ur_usm_type_t type_of(const void *pointer) {
    return QUERY(ur_usm_type_t, urUSMGetMemAllocInfo, fixture.context, pointer,
                 UR_USM_ALLOC_INFO_TYPE);
}

// A driver that keeps its own address for the memory has no use for it.
static void register_pages(void *pages, ur_exp_usm_host_alloc_register_flags_t flags) {
    REQUIRE_NEWER(USM_HOST_ALLOC_REGISTER_SUPPORT_EXP);
    ur_exp_usm_host_alloc_register_properties_t properties = {
        UR_STRUCTURE_TYPE_EXP_USM_HOST_ALLOC_REGISTER_PROPERTIES, NULL, flags};
    ur_result_t result = urUSMHostAllocRegisterExp(fixture.context, pages, SIZE, &properties);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
        unsupported("%s", last_error());
    }
    OK(result);
}

TEST(memory_is_host_usm_until_it_is_unregistered) {
    uint32_t *pages = new_pages();
    ur_kernel_handle_t add = KERNEL("add", POINTER(pages), U32(5));
    register_pages(pages, 0);
    assert_int_equal(type_of(pages + 9), UR_USM_TYPE_HOST);
    assert_ptr_equal(
        QUERY(void *, urUSMGetMemAllocInfo, fixture.context, pages + 9, UR_USM_ALLOC_INFO_BASE_PTR),
        pages);
    assert_int_equal(
        QUERY(size_t, urUSMGetMemAllocInfo, fixture.context, pages, UR_USM_ALLOC_INFO_SIZE), SIZE);
    run(add, COUNT, 0);
    WORDS_ARE(download(pages, SIZE), COUNT, 5, 1);
    OK(urEnqueueUSMFill(fixture.queue, pages, WORD, &(uint32_t){8}, SIZE, NO_EVENTS));
    OK(urQueueFinish(fixture.queue));
    OK(urUSMHostAllocUnregisterExp(fixture.context, pages));
    WORDS_ARE(pages, COUNT, 8, 0);
    assert_int_equal(type_of(pages), UR_USM_TYPE_UNKNOWN);
}

TEST(takes_pages_that_are_read_only) {
    static void *pages;
    pages = pages ? pages : mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    uint32_t *copy = new_usm(UR_USM_TYPE_DEVICE, new_pages(), SIZE);
    register_pages(pages, UR_EXP_USM_HOST_ALLOC_REGISTER_FLAG_READ_ONLY);
    upload(copy, pages, SIZE);
    OK(urUSMHostAllocUnregisterExp(fixture.context, pages));
    WORDS_ARE(download(copy, SIZE), COUNT, 0, 0);
}

YOKE_TEST(unregistering_waits_for_work) {
    uint32_t *pages = new_pages();
    register_pages(pages, 0);
    store_slowly(fixture.queue, POINTER(pages), 4);
    OK(urUSMHostAllocUnregisterExp(fixture.context, pages));
    DATA_IS(pages[0], 4);
}

YOKE_TEST(mistakes_are_refused) {
    ur_context_handle_t context = fixture.context;
    uint32_t *pages = new_pages();
    REFUSED(INVALID_VALUE, urUSMHostAllocRegisterExp(context, pages, 0, NULL));
    REFUSED(INVALID_VALUE, urUSMHostAllocUnregisterExp(context, pages));
    if (!device_claims(UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP)) {
        REFUSED(UNSUPPORTED_FEATURE, urUSMHostAllocRegisterExp(context, pages, SIZE, NULL));
        return;
    }
    REFUSED(INVALID_VALUE, urUSMHostAllocRegisterExp(context, new_words(COUNT), SIZE, NULL));
    register_pages(pages, 0);
    REFUSED(INVALID_VALUE, urUSMHostAllocRegisterExp(context, pages, SIZE, NULL));
    REFUSED(INVALID_VALUE, urUSMHostAllocUnregisterExp(context, pages + 1));
    REFUSED(INVALID_VALUE, urUSMReleaseExp(context, pages));
    assert_int_not_equal(urUSMFree(context, pages), UR_RESULT_SUCCESS);
    OK(urUSMHostAllocUnregisterExp(context, pages));
}
