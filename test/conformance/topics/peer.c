// One device's kernels on another's memory.
#include "test/conformance/fixture/fixture.h"

TEST(a_kernel_writes_to_a_peer) {
    REQUIRE(USM_P2P_SUPPORT_EXP);
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    if (!QUERY(int, urUsmP2PPeerAccessGetInfoExp, devices[0], devices[1],
               UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT)) {
        unsupported("the two devices have no peer link");
    }
    assert_in_range(QUERY(int, urUsmP2PPeerAccessGetInfoExp, devices[0], devices[1],
                          UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT),
                    0, 1);
    ur_context_handle_t context = new_context(2, devices);
    ur_queue_handle_t queue = new_queue_on(context, devices[0], IN_ORDER);
    void *remote = NULL;
    uint32_t words[64];
    OK(urUSMDeviceAlloc(context, devices[1], NULL, NULL, sizeof words, &remote));
    OK(urUsmP2PEnablePeerAccessExp(devices[0], devices[1]));
    ur_kernel_handle_t kernel = new_kernel(new_suite_program(context), "count_from");
    OK(LAUNCH(queue, SET_ARGUMENTS(kernel, POINTER(remote), U32(5)), .global = {COUNT_OF(words)}));
    OK(urEnqueueUSMMemcpy(queue, true, words, remote, sizeof words, NO_EVENTS));
    OK(urUsmP2PDisablePeerAccessExp(devices[0], devices[1]));
    OK(urUSMFree(context, remote));
    WORDS_ARE(words, COUNT_OF(words), 5, 1);
}

YOKE_TEST(a_device_is_not_its_own_peer) {
    bool is_claimed = DEVICE_INFO(ur_bool_t, USM_P2P_SUPPORT_EXP);
    check_result(HERE, "enabling access to itself",
                 urUsmP2PEnablePeerAccessExp(fixture.device, fixture.device),
                 is_claimed ? UR_RESULT_ERROR_INVALID_OPERATION
                            : UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}
