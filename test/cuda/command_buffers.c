// When a command buffer becomes a graph, and what that costs in driver calls.
#include "test/cuda/harness.h"

#define LAUNCHES 100

static ur_exp_command_buffer_command_handle_t last_command;
static void (*append_halfway)(ur_exp_command_buffer_handle_t commands);

static ur_exp_command_buffer_handle_t new_commands(void) {
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isUpdatable = true};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    return *commands;
}

// Two independent chains, which each count in a word of their own.
static ur_exp_command_buffer_handle_t record_additions(uint32_t *words) {
    ur_exp_command_buffer_handle_t commands = new_commands();
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    ur_exp_command_buffer_sync_point_t chains[2];
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        SET_ARGUMENTS(add, POINTER(words + i % 2), U32(1));
        OK(urCommandBufferAppendKernelLaunchExp(commands, add, 1, &(size_t){0}, &(size_t){1}, NULL,
                                                0, NULL, i >= 2, i >= 2 ? &chains[i % 2] : NULL, 0,
                                                NULL, &chains[i % 2], NULL, &last_command));
        if (i == LAUNCHES / 2 && append_halfway != NULL) {
            append_halfway(commands);
        }
    }
    return commands;
}

static void run_and_expect(ur_exp_command_buffer_handle_t commands, uint32_t *words,
                           uint32_t each) {
    OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
    WORDS_ARE(download(words, 2 * WORD), 2, each, 0);
}

TEST(a_run_is_one_graph_launch) {
    start();
    uint32_t *words = new_words(2);
    ur_exp_command_buffer_handle_t commands = record_additions(words);
    OK(urCommandBufferFinalizeExp(commands));
    uint64_t launches = control->calls("cuLaunch");
    run_and_expect(commands, words, LAUNCHES / 2);
    run_and_expect(commands, words, LAUNCHES);
    assert_int_equal(control->calls("cuGraphLaunch"), 2);
    assert_int_equal(control->calls("cuLaunch"), launches);
}

static void update_last(ur_exp_command_buffer_handle_t commands, uint32_t amount) {
    ur_exp_command_buffer_update_kernel_launch_desc_t update = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
        .hCommand = last_command,
        .newWorkDim = 1,
        .numNewValueArgs = 1,
        .pNewValueArgList = &(ur_exp_command_buffer_update_value_arg_desc_t){
            .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC,
            .argIndex = 1,
            .argSize = sizeof amount,
            .pNewValueArg = &amount}};
    OK(urCommandBufferUpdateKernelLaunchExp(commands, 1, &update));
}

TEST(cuda_updates_just_the_launch_and_hip_makes_another_graph) {
    start();
    uint32_t *words = new_words(2);
    uint64_t graphs = control->calls("cuGraphInstantiate");
    ur_exp_command_buffer_handle_t commands = record_additions(words);
    OK(urCommandBufferFinalizeExp(commands));
    uint64_t launches = control->calls("cuLaunch");
    update_last(commands, 7);
    update_last(commands, 3);
    OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
    WORDS_ARE(download(words, 2 * WORD), 2, LAUNCHES / 2, 2);
    assert_int_equal(control->calls("cuGraphInstantiate") - graphs, is_hip() ? 2 : 1);
    if (!is_hip()) {
        assert_int_equal(control->calls("cuGraphExecKernelNodeSetParams"), 1);
        assert_int_equal(control->calls("cuLaunch"), launches);
    }

    control->plan_failure(
        &(struct simulator_failure){"cuGraphExecKernel", 0, CUDA_ERROR_INVALID_VALUE, false});
    update_last(commands, 5);
    OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
    WORDS_ARE(download(words, 2 * WORD), 2, LAUNCHES, 6);
    assert_int_equal(control->calls("cuGraphExecUpdate"), is_hip() ? 0 : 1);
}

static void append_prefetch(ur_exp_command_buffer_handle_t commands) {
    OK(urCommandBufferAppendUSMPrefetchExp(commands, new_usm(UR_USM_TYPE_SHARED, NULL, KIB), KIB, 0,
                                           0, NULL, 0, NULL, NULL, NULL, NULL));
}

static void append_with_event(ur_exp_command_buffer_handle_t commands) {
    OK(urCommandBufferAppendUSMFillExp(commands, new_words(1), "a", 1, WORD, 0, NULL, 0, NULL, NULL,
                                       new_event(), NULL));
}

static void do_nothing(void *data) {
    (void)data;
}

static void append_native(ur_exp_command_buffer_handle_t commands) {
    OK(urCommandBufferAppendNativeCommandExp(commands, do_nothing, NULL, new_commands(), 0, NULL,
                                             NULL));
}

TEST(a_node_that_no_graph_takes_only_cuts_the_graph) {
    void (*const appends[])(ur_exp_command_buffer_handle_t) = {append_prefetch, append_with_event,
                                                               append_native};
    start();
    for (size_t i = 0; i < COUNT_OF(appends); i++) {
        describe_case("node %zu", i);
        uint32_t *words = new_words(2);
        append_halfway = appends[i];
        ur_exp_command_buffer_handle_t commands = record_additions(words);
        OK(urCommandBufferFinalizeExp(commands));
        uint64_t launches = control->calls("cuLaunch");
        uint64_t graphs = control->calls("cuGraphLaunch");
        run_and_expect(commands, words, LAUNCHES / 2);
        assert_int_equal(control->calls("cuLaunch"), launches);
        assert_int_equal(control->calls("cuGraphLaunch") - graphs,
                         appends[i] == append_native ? 3 : 2);
    }
}

TEST(a_graph_that_cannot_be_made_leads_to_replay) {
    static const char *const cuda_calls[] = {
        "cuStreamCreate",     "cuEventCreate",      "cuStreamBeginCapture",
        "cuEventRecord",      "cuStreamWaitEvent",  "cuLaunchKernel",
        "cuStreamEndCapture", "cuGraphInstantiate", NULL};
    // What the HIP front calls to add a node and to instantiate.
    static const char *const hip_calls[] = {"cuFuncGetParamInfo", "cuGraphInstantiate", NULL};
    const char *const *calls = is_hip() ? hip_calls : cuda_calls;
    start();
    for (size_t i = 0; calls[i] != NULL; i++) {
        describe_case("%s fails", calls[i]);
        uint32_t *words = new_words(2);
        ur_exp_command_buffer_handle_t commands = record_additions(words);
        size_t streams = census().streams;
        control->plan_failure(
            &(struct simulator_failure){calls[i], 0, CUDA_ERROR_OUT_OF_MEMORY, false});
        OK(urCommandBufferFinalizeExp(commands));
        assert_int_equal(control->failures(), 1);
        assert_int_equal(census().streams, streams);
        assert_int_equal(census().graphs, 0);
        run_and_expect(commands, words, LAUNCHES / 2);
    }
}
