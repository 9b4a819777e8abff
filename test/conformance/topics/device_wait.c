// Waiting for all of a device's queues.
#include "test/conformance/fixture/fixture.h"

TEST(covers_every_kind_of_queue) {
    REQUIRE_NEWER(DEVICE_WAIT_SUPPORT_EXP);
    OK(urDeviceWaitExp(fixture.device));
    const ur_queue_flags_t kinds[] = {IN_ORDER, OUT_OF_ORDER, UR_QUEUE_FLAG_SUBMISSION_BATCHED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_case("queue flags %#x", kinds[i]);
        uint32_t *word = new_usm(UR_USM_TYPE_HOST, scratch(WORD), WORD);
        store_slowly(new_queue(kinds[i]), POINTER(word), 4);
        OK(urDeviceWaitExp(fixture.device));
        DATA_IS(*word, 4);
    }
}

TEST(covers_other_contexts) {
    REQUIRE_NEWER(DEVICE_WAIT_SUPPORT_EXP);
    if (!has_usm(UR_USM_TYPE_HOST)) {
        unsupported("the device has no host USM");
    }
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t queue = new_queue_on(context, fixture.device, IN_ORDER);
    ur_kernel_handle_t kernel = new_kernel(new_suite_program(context), "store_slowly");
    uint32_t *word = NULL;
    OK(urUSMHostAlloc(context, NULL, NULL, WORD, (void **)&word));
    *word = 0;
    OK(LAUNCH(queue, SET_ARGUMENTS(kernel, POINTER(word), U32(6), U32(SLOW_ROUNDS)),
              .global = {1}));
    OK(urDeviceWaitExp(fixture.device));
    uint32_t seen = *word;
    OK(urUSMFree(context, word));
    DATA_IS(seen, 6);
}
