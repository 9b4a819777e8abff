// Usage: two_processes PATTERNS
//
// Runs each test that matches in two new processes, on the first selected device.
#include "test/sharing/pair.h"

#include "test/conformance/fixture/session.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_HANDLE 512
#define SECONDS_TO_HANG 60
#define STATUS_SKIPPED 77

bool is_owner;
static int line;
static pid_t owner_process;
static const struct test *current;

void send_handle(const void *bytes, size_t size) {
    assert_int_equal(send(line, bytes, size, MSG_NOSIGNAL), size);
}

void *receive_handle(size_t *size) {
    void *bytes = scratch(LONGEST_HANDLE);
    ssize_t received = recv(line, bytes, LONGEST_HANDLE, 0);
    CHECK(received > 0, "the other process has ended");
    *size = (size_t)received;
    return bytes;
}

void give_turn(void) {
    send_handle("", 1);
}

void await_turn(void) {
    CHECK(recv(line, &(char){0}, 1, 0) == 1, "the other process has ended");
}

void leave_child_behind(void) {
    if (fork() == 0) {
        poll(&(struct pollfd){line, POLLRDHUP, 0}, 1, SECONDS_TO_HANG * 1000);
        _exit(EXIT_SUCCESS);
    }
}

void let_owner_die(void) {
    if (is_owner) {
        await_turn();
        raise(SIGKILL);
    }
    give_turn();
    // The runner has reaped the owner by the time that this fails.
    assert_true(EVENTUALLY(kill(owner_process, 0) != 0));
}

// The owner puts each handle as soon as it is open.
void *share_memory(void *owners) {
    REQUIRE_NEWER(IPC_MEMORY_SUPPORT_EXP);
    void *bytes = NULL;
    size_t size = 0;
    void *memory = owners;
    if (is_owner) {
        OK(urIPCGetMemHandleExp(fixture.context, owners, &bytes, &size));
        send_handle(bytes, size);
        await_turn();
        OK(urIPCPutMemHandleExp(fixture.context, bytes));
    } else {
        bytes = receive_handle(&size);
        OK(urIPCOpenMemHandleExp(fixture.context, fixture.device, bytes, size, &memory));
        give_turn();
    }
    return memory;
}

ur_event_handle_t share_event(void) {
    void *bytes = NULL;
    size_t size = 0;
    ur_event_handle_t *event = new_event();
    if (is_owner) {
        ur_exp_event_desc_t shared = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                      UR_EXP_EVENT_FLAG_IPC_EXP};
        OK(urEventCreateExp(fixture.context, fixture.device, &shared, event));
        OK(urIPCGetEventHandleExp(*event, &bytes, &size));
        send_handle(bytes, size);
        await_turn();
        OK(urIPCPutEventHandleExp(fixture.context, bytes));
    } else {
        bytes = receive_handle(&size);
        OK(urIPCOpenEventHandleExp(fixture.context, bytes, size, event));
        give_turn();
    }
    return *event;
}

void signal_event(ur_queue_handle_t queue, ur_event_handle_t event) {
    OK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &event));
}

static void run_test(void) {
    session_begin_test();
    current->body();
    session_end_test();
}

static pid_t start(const int ends[2], bool owns) {
    pid_t child = fork();
    if (child != 0) {
        return child;
    }
    alarm(SECONDS_TO_HANG);
    is_owner = owns;
    line = ends[owns];
    close(ends[!owns]);
    struct session_summary summary = {0};
    if (!session_open(&(struct session_request){.seed = 1}, &summary)) {
        fprintf(stderr, "%s\n", summary.problem);
        exit(EXIT_FAILURE);
    }
    enum ending ending = run_with_checks(run_test);
    if (ending != ENDING_RETURNED) {
        _exit(ending == ENDING_SKIPPED ? STATUS_SKIPPED : EXIT_FAILURE);
    }
    exit(session_close() ? EXIT_SUCCESS : EXIT_FAILURE);
}

static const char *run_pair(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return "FAILED";
    }
    owner_process = start(ends, true);
    pid_t other_process = start(ends, false);
    close(ends[0]);
    close(ends[1]);
    int owner = -1;
    int other = -1;
    waitpid(owner_process, &owner, 0);
    waitpid(other_process, &other, 0);
    if (WIFEXITED(other) && WEXITSTATUS(other) == STATUS_SKIPPED) {
        return "skipped";
    }
    bool was_to_die =
        strstr(current->name, "deaths/") && WIFSIGNALED(owner) && WTERMSIG(owner) == SIGKILL;
    return other == 0 && (owner == 0 || was_to_die) ? "passed" : "FAILED";
}

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool has_passed = false;
    bool has_failed = false;
    for (current = suite_first(); current && count == 2; current = current->next) {
        if (test_matches(current, arguments[1])) {
            const char *outcome = run_pair();
            printf("%s: %s\n", current->name, outcome);
            has_passed |= strcmp(outcome, "passed") == 0;
            has_failed |= strcmp(outcome, "FAILED") == 0;
        }
    }
    return has_passed && !has_failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
