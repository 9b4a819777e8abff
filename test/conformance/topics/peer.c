// One device's kernels on another's memory.
#include "test/conformance/fixture/fixture.h"

static ur_device_handle_t peer_device(void) {
    REQUIRE(USM_P2P_SUPPORT_EXP);
    ur_device_handle_t peer = second_device();
    if (!QUERY(int, urUsmP2PPeerAccessGetInfoExp, fixture.device, peer,
               UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT)) {
        unsupported("the two devices have no peer link");
    }
    return peer;
}

TEST(a_kernel_writes_to_a_peer) {
    ur_device_handle_t devices[] = {fixture.device, peer_device()};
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

// The driver is not told which memory such a kernel uses. One block is older than the queue.
TEST(a_kernel_follows_a_stored_pointer_to_a_peer) {
    ur_device_handle_t devices[] = {fixture.device, peer_device()};
    ur_context_handle_t context = new_context(2, devices);
    void *remote[2] = {NULL};
    void *table = NULL;
    OK(urUSMDeviceAlloc(context, devices[1], NULL, NULL, WORD, &remote[0]));
    ur_queue_handle_t queue = new_queue_on(context, devices[0], IN_ORDER);
    OK(urUSMDeviceAlloc(context, devices[1], NULL, NULL, WORD, &remote[1]));
    OK(urUSMDeviceAlloc(context, devices[0], NULL, NULL, sizeof *remote, &table));
    OK(urUsmP2PEnablePeerAccessExp(devices[0], devices[1]));
    ur_program_handle_t program = new_program(
        context, "YOKE_KERNEL(follow, (YOKE_GLOBAL uint64_t *, table), (uint32_t, value)) {\n"
                 "    *(YOKE_GLOBAL uint32_t *)*table = value;\n"
                 "}\n");
    OK(urProgramBuild(context, program, NULL));
    ur_kernel_handle_t follow = new_kernel(program, "follow");
    OK(urKernelSetExecInfo(follow, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS, sizeof(ur_bool_t), NULL,
                           &(ur_bool_t){true}));
    uint32_t words[2] = {0};
    for (uint32_t i = 0; i < COUNT_OF(remote); i++) {
        OK(urEnqueueUSMMemcpy(queue, true, table, &remote[i], sizeof *remote, NO_EVENTS));
        OK(LAUNCH(queue, SET_ARGUMENTS(follow, POINTER(table), U32(5 + i)), .global = {1}));
        OK(urEnqueueUSMMemcpy(queue, true, &words[i], remote[i], WORD, NO_EVENTS));
        OK(urUSMFree(context, remote[i]));
    }
    OK(urUsmP2PDisablePeerAccessExp(devices[0], devices[1]));
    OK(urUSMFree(context, table));
    WORDS_ARE(words, COUNT_OF(words), 5, 1);
}

YOKE_TEST(a_device_is_not_its_own_peer) {
    bool is_claimed = DEVICE_INFO(ur_bool_t, USM_P2P_SUPPORT_EXP);
    check_result(HERE, "enabling access to itself",
                 urUsmP2PEnablePeerAccessExp(fixture.device, fixture.device),
                 is_claimed ? UR_RESULT_ERROR_INVALID_OPERATION
                            : UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}
