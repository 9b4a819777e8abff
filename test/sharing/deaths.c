// Owners that die or lose their device. These tests are for the stand-in drivers alone.
#include "test/conformance/fixture/gate.h"
#include "test/drivers/cuda/control.h"
#include "test/sharing/pair.h"

#include <dlfcn.h>

#define CUDA_ERROR_ILLEGAL_ADDRESS 700

static ur_result_t try_open(void *bytes, size_t size) {
    void *memory = NULL;
    ur_result_t result =
        urIPCOpenMemHandleExp(fixture.context, fixture.device, bytes, size, &memory);
    return result == UR_RESULT_SUCCESS ? urIPCCloseMemHandleExp(fixture.context, memory) : result;
}

// A child of the owner's lives on, with whatever it has inherited.
TEST(a_dead_owners_handle_is_refused_and_what_is_open_stays) {
    uint32_t *word =
        share_memory(is_owner ? new_usm(UR_USM_TYPE_DEVICE, &(uint32_t){8}, WORD) : NULL);
    void *bytes = NULL;
    size_t size = 0;
    if (is_owner) {
        OK(urIPCGetMemHandleExp(fixture.context, word, &bytes, &size));
        leave_child_behind();
        send_handle(bytes, size);
    } else {
        bytes = receive_handle(&size);
        OK(try_open(bytes, size));
    }
    let_owner_die();
    REFUSED(INVALID_VALUE, try_open(bytes, size));
    CONTAINS(last_error(), "owner has died");
    DATA_IS(download_word(word), 8);
    OK(urIPCCloseMemHandleExp(fixture.context, word));
}

static void check_failure_and_recovery(ur_event_handle_t event, const char *cause) {
    REFUSED(IN_EVENT_LIST_EXEC_STATUS, urEventWait(1, &event));
    CONTAINS(last_error(), cause);
    REFUSED(IN_EVENT_LIST_EXEC_STATUS, urEnqueueEventsWait(fixture.queue, 1, &event, NULL));
    assert_int_equal(event_status(event), UR_EVENT_STATUS_ERROR);
    signal_event(fixture.queue, event);
    OK(urEventWait(1, &event));
    check_runtime_works();
}

static ur_event_handle_t let_owner_die_with_a_pending_signal(void) {
    ur_event_handle_t event = share_event();
    if (is_owner) {
        OK(LAUNCH(fixture.queue, new_gate().kernel, .global = {1}));
        signal_event(fixture.queue, event);
        give_turn();
    } else {
        await_turn();
        assert_int_equal(event_status(event), UR_EVENT_STATUS_SUBMITTED);
    }
    let_owner_die();
    return event;
}

TEST(a_wait_for_a_dead_process_fails) {
    check_failure_and_recovery(let_owner_die_with_a_pending_signal(), "died");
}

TEST(polling_for_a_dead_process_ends) {
    ur_event_handle_t event = let_owner_die_with_a_pending_signal();
    assert_true(EVENTUALLY(event_status(event) == UR_EVENT_STATUS_ERROR));
}

TEST(a_signal_that_has_ended_outlives_its_process) {
    ur_event_handle_t event = share_event();
    if (is_owner) {
        signal_event(fixture.queue, event);
        OK(urQueueFinish(fixture.queue));
    }
    let_owner_die();
    OK(urEventWait(1, &event));
}

// The owner makes no call meanwhile, and so has not noticed.
TEST(a_wait_for_a_lost_device_fails) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    const struct simulator_control *control =
        driver ? dlsym(driver, SIMULATOR_CONTROL_SYMBOL) : NULL;
    if (!control || platform_backend() != UR_BACKEND_CUDA) {
        unsupported("only the simulated CUDA driver loses a device and lives");
    }
    ur_event_handle_t event = share_event();
    if (is_owner) {
        ur_kernel_handle_t add = KERNEL("add", POINTER(new_words(1)), U32(1));
        control->plant_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
        control->pause(true);
        run(add, 1, 0);
        signal_event(fixture.queue, event);
        control->pause(false);
        give_turn();
    } else {
        await_turn();
        check_failure_and_recovery(event, "lost its device");
    }
    let_owner_die();
}
