#include "test/conformance/runner/worker.h"

#include "test/conformance/fixture/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct test *current_test;

static void run_body(void) {
    session_begin_test();
    current_test->body();
}

struct outcome run_test_here(const struct test *test) {
    current_test = test;
    unsupported_reason[0] = '\0';
    enum ending ending = run_with_checks(run_body);
    bool has_failed =
        ending == ENDING_FAILED || run_with_checks(session_end_test) != ENDING_RETURNED;
    fflush(NULL);

    struct outcome outcome = {.verdict = VERDICT_PASSED};
    if (has_failed) {
        outcome = (struct outcome){.verdict = VERDICT_FAILED, .reason = "a check failed"};
    } else if (ending == ENDING_SKIPPED) {
        outcome.verdict = VERDICT_UNSUPPORTED;
        snprintf(outcome.reason, sizeof outcome.reason, "%s", unsupported_reason);
    } else {
        outcome.lacks_data = count_excuses() > 0;
    }
    outcome.has_neighbours = !has_failed && has_neighbours();
    return outcome;
}

// The process is a fork of the runner, so a test's address means the same in both.
static _Noreturn void serve(const struct session_request *request, int channel) {
    struct session_summary summary = {0};
    bool is_open = session_open(request, &summary);
    fflush(NULL);
    send(channel, &summary, sizeof summary, MSG_NOSIGNAL);
    const struct test *test = NULL;
    while (is_open && TEMP_FAILURE_RETRY(recv(channel, &test, sizeof test, 0)) > 0) {
        struct outcome outcome = run_test_here(test);
        send(channel, &outcome, sizeof outcome, MSG_NOSIGNAL);
        if (outcome.verdict == VERDICT_FAILED) {
            _exit(EXIT_SUCCESS);
        }
        if (test->flags & TEST_ENDS_WORKER) {
            exit(EXIT_SUCCESS);
        }
    }
    if (!is_open) {
        _exit(EXIT_SUCCESS);
    }
    exit(session_close() ? EXIT_SUCCESS : EXIT_FAILURE);
}

__attribute__((format(printf, 1, 2))) static struct outcome failure(const char *format, ...) {
    struct outcome outcome = {.verdict = VERDICT_FAILED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome.reason, sizeof outcome.reason, format, arguments);
    va_end(arguments);
    return outcome;
}

static void collect_output(struct worker *worker) {
    char block[4096];
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(worker->output_file, block, sizeof block, at)) > 0;
         at += size) {
        text_append(&worker->output, block, (size_t)size);
    }
    if (ftruncate(worker->output_file, 0) != 0) {
        text_format(&worker->output, "output may repeat: %s\n", strerror(errno));
    }
}

// Waits for the process to end, and kills it once `patience_seconds` have passed.
static struct outcome reap(struct worker *worker, unsigned patience_seconds) {
    int status = 0;
    bool is_hung = false;
    for (unsigned waited = 0; waitpid(worker->process, &status, WNOHANG) == 0; waited++) {
        if (waited == patience_seconds * 1000) {
            is_hung = true;
            kill(worker->process, SIGKILL);
        }
        usleep(1000);
    }
    collect_output(worker);
    close(worker->channel);
    close(worker->output_file);
    worker->process = 0;
    if (is_hung) {
        return failure("hung: no result within %u s", worker->timeout_seconds);
    }
    if (WIFSIGNALED(status)) {
        return failure("crashed: %s", strsignal(WTERMSIG(status)));
    }
    if (WEXITSTATUS(status) != 0) {
        return failure("the process exited with status %d", WEXITSTATUS(status));
    }
    return (struct outcome){.verdict = VERDICT_PASSED};
}

static struct outcome receive(struct worker *worker, void *message, size_t size) {
    struct pollfd readable = {.fd = worker->channel, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&readable, 1, (int)worker->timeout_seconds * 1000)) == 0) {
        return reap(worker, 0);
    }
    if (recv(worker->channel, message, size, 0) != (ssize_t)size) {
        struct outcome end = reap(worker, worker->timeout_seconds);
        return end.verdict == VERDICT_FAILED ? end : failure("the process exited early");
    }
    collect_output(worker);
    return (struct outcome){.verdict = VERDICT_PASSED};
}

struct outcome worker_start(struct worker *worker) {
    int ends[2];
    worker->output_file = memfd_create("output", MFD_CLOEXEC);
    if (worker->output_file < 0 || fcntl(worker->output_file, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return failure("cannot make a worker's files: %s", strerror(errno));
    }
    fflush(NULL);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        dup2(worker->output_file, STDOUT_FILENO);
        dup2(worker->output_file, STDERR_FILENO);
        serve(worker->request, ends[1]);
    }
    if (process < 0) {
        return failure("cannot start a worker: %s", strerror(errno));
    }
    close(ends[1]);
    worker->process = process;
    worker->channel = ends[0];
    struct outcome outcome = receive(worker, &worker->summary, sizeof worker->summary);
    if (outcome.verdict == VERDICT_PASSED && worker->summary.problem[0]) {
        reap(worker, worker->timeout_seconds);
        return failure("%s", worker->summary.problem);
    }
    return outcome;
}

struct outcome worker_run(struct worker *worker, const struct test *test) {
    // A native handle turns Yoke's cache off for good, and the other topics should meet it.
    if (worker->topic_with_neighbours && strcmp(worker->topic_with_neighbours, test->file) != 0) {
        struct outcome end = worker_stop(worker);
        if (end.verdict == VERDICT_FAILED) {
            return end;
        }
    }
    if (!worker->process) {
        struct outcome start = worker_start(worker);
        if (start.verdict == VERDICT_FAILED) {
            return start;
        }
    }
    struct outcome outcome = {.verdict = VERDICT_FAILED};
    send(worker->channel, &test, sizeof test, MSG_NOSIGNAL);
    struct outcome delivery = receive(worker, &outcome, sizeof outcome);
    if (delivery.verdict == VERDICT_FAILED) {
        return delivery;
    }
    worker->topic_with_neighbours = outcome.has_neighbours ? test->file : NULL;
    if (outcome.verdict == VERDICT_FAILED) {
        worker_stop(worker);
    } else if (test->flags & TEST_ENDS_WORKER) {
        struct outcome end = worker_stop(worker);
        return end.verdict == VERDICT_FAILED ? end : outcome;
    }
    return outcome;
}

struct outcome worker_stop(struct worker *worker) {
    if (!worker->process) {
        return (struct outcome){.verdict = VERDICT_PASSED};
    }
    shutdown(worker->channel, SHUT_WR);
    return reap(worker, worker->timeout_seconds);
}
