// A command buffer whose enqueue is waiting in another thread.
#include "test/conformance/fixture/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool is_updated;
static atomic_bool has_seen_update;
static atomic_bool is_enqueueing;

static void wait_for_update(void *unused) {
    (void)unused;
    has_seen_update = EVENTUALLY(is_updated);
}

struct enqueue {
    ur_exp_command_buffer_handle_t commands;
    ur_event_handle_t after;
    ur_result_t result;
};

static void *enqueue(void *data) {
    struct enqueue *call = data;
    is_enqueueing = true;
    call->result = urEnqueueCommandBufferExp(fixture.queue, call->commands, 1, &call->after, NULL);
    return NULL;
}

// The enqueue waits for an event of another context.
YOKE_TEST(holds_up_no_update) {
    is_updated = is_enqueueing = false;
    uint32_t *word = new_words(1);
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isUpdatable = true};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    ur_exp_command_buffer_command_handle_t launch = NULL;
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    OK(urCommandBufferAppendKernelLaunchExp(*commands, KERNEL("add", POINTER(word), U32(1)), 1,
                                            &(size_t){0}, &(size_t){1}, NULL, 0, NULL, 0, NULL, 0,
                                            NULL, NULL, NULL, &launch));
    OK(urCommandBufferFinalizeExp(*commands));
    ur_queue_handle_t far = new_queue_on(new_context(1, &fixture.device), fixture.device, IN_ORDER);
    ur_event_handle_t *task = new_event();
    OK(urEnqueueHostTaskExp(far, wait_for_update, NULL, NULL, 0, NULL, task));

    struct enqueue call = {.commands = *commands, .after = *task};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, enqueue, &call), 0);
    (void)EVENTUALLY(is_enqueueing);
    usleep(10000); // Mostly the thread is then waiting. The checks hold either way.
    ur_exp_command_buffer_update_value_arg_desc_t amount = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC,
        .argIndex = 1,
        .argSize = WORD,
        .pNewValueArg = &(uint32_t){10}};
    ur_exp_command_buffer_update_kernel_launch_desc_t update = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
        .hCommand = launch,
        .numNewValueArgs = 1,
        .newWorkDim = 1,
        .pNewValueArgList = &amount};
    ur_result_t updated = urCommandBufferUpdateKernelLaunchExp(*commands, 1, &update);
    is_updated = true;
    pthread_join(thread, NULL);
    OK(updated);
    OK(call.result);
    assert_true(has_seen_update);
    OK(urEnqueueCommandBufferExp(fixture.queue, *commands, NO_EVENTS));
    uint32_t sum = download_word(word);
    CHECK_DATA(sum == 11 || sum == 20, "the two runs added %u", sum);
}
