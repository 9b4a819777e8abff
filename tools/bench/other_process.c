#include "tools/bench/other_process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum step {
    STEP_PREPARE,
    STEP_TAKE_TURN,
    STEP_DEINIT,
};

struct request {
    enum step step;
    size_t implementation;
    const struct operation *operation;
    size_t bulk_size;
};

struct answer {
    ur_result_t result;
    struct error error;
    double seconds;
    size_t size;  // Of a trial, or of the cubin that follows the implementations.
    size_t count; // Of the implementations that follow.
};

static ur_result_t check_transfer(ssize_t moved, size_t size) {
    return moved == (ssize_t)size ? UR_RESULT_SUCCESS
                                  : fail(UR_RESULT_ERROR_UNKNOWN, "the other process has ended");
}

static ur_result_t put(const struct other_process *process, const void *bytes, size_t size) {
    return check_transfer(send(process->channel, bytes, size, MSG_NOSIGNAL), size);
}

static ur_result_t get(const struct other_process *process, void *bytes, size_t size) {
    return check_transfer(size > 0 ? recv(process->channel, bytes, size, MSG_WAITALL) : 0, size);
}

ur_result_t other_process_fork(struct other_process *process) {
    int ends[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (process->id = fork()) < 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a process: %s",
                    strerror(errno));
    }
    bool is_child = process->id == 0;
    process->channel = ends[is_child];
    close(ends[!is_child]);
    if (is_child && get(process, &(char){0}, 1) != UR_RESULT_SUCCESS) {
        _exit(0);
    }
    return UR_RESULT_SUCCESS;
}

static struct answer take_step(const struct request *request, struct trial *trial) {
    struct answer answer = {0};
    if (request->step == STEP_PREPARE) {
        answer.result = trial_prepare(trial);
    } else if (request->step == STEP_TAKE_TURN) {
        answer.result = trial_take_turn(trial, &answer.seconds);
    } else {
        trial_deinit(trial);
    }
    answer.error = *error_last();
    answer.size = trial->size;
    return answer;
}

void other_process_serve(const struct other_process *process, ur_result_t opened,
                         struct implementation *const *implementations, size_t count,
                         const struct text *cubin) {
    struct answer answer = {opened, *error_last(), .size = cubin->size, .count = count};
    (void)put(process, &answer, sizeof answer);
    for (size_t i = 0; i < count; i++) {
        (void)put(process, implementations[i], sizeof *implementations[i]);
    }
    (void)put(process, cubin->data, cubin->size);

    struct trial trials[MAX_IMPLEMENTATIONS] = {0};
    for (struct request request; get(process, &request, sizeof request) == UR_RESULT_SUCCESS;) {
        struct trial *trial = &trials[request.implementation];
        if (request.step == STEP_PREPARE) {
            *trial = (struct trial){.operation = request.operation,
                                    .implementation = implementations[request.implementation],
                                    .bulk_size = request.bulk_size};
        }
        answer = take_step(&request, trial);
        (void)put(process, &answer, sizeof answer);
    }
}

static ur_result_t get_answer(const struct other_process *process, struct answer *answer) {
    TRY(get(process, answer, sizeof *answer));
    return answer->result == UR_RESULT_SUCCESS ? UR_RESULT_SUCCESS
                                               : fail(answer->result, "%s", answer->error.message);
}

ur_result_t other_process_open(struct other_process *process, struct text *cubin) {
    struct answer answer;
    TRY(put(process, "", 1));
    TRY(get_answer(process, &answer));
    TRY(get(process, process->implementations, answer.count * sizeof process->implementations[0]));
    process->count = answer.count;
    for (size_t i = 0; i < process->count; i++) {
        process->implementations[i].process = process;
    }
    char *bytes = answer.size > 0 ? text_extend(cubin, answer.size) : NULL;
    return cubin->failed ? fail_out_of_memory() : get(process, bytes, answer.size);
}

static ur_result_t ask(struct trial *trial, enum step step, double *seconds) {
    const struct other_process *process = trial->implementation->process;
    struct request request = {step, (size_t)(trial->implementation - process->implementations),
                              trial->operation, trial->bulk_size};
    struct answer answer;
    TRY(put(process, &request, sizeof request));
    TRY(get_answer(process, &answer));
    trial->size = answer.size;
    *seconds = answer.seconds;
    return UR_RESULT_SUCCESS;
}

ur_result_t other_process_prepare(struct trial *trial) {
    return ask(trial, STEP_PREPARE, &(double){0});
}

ur_result_t other_process_take_turn(void *trial, double *seconds) {
    return ask(trial, STEP_TAKE_TURN, seconds);
}

void other_process_deinit(struct trial *trial) {
    (void)ask(trial, STEP_DEINIT, &(double){0});
}

void other_process_stop(struct other_process *process) {
    close(process->channel);
    waitpid(process->id, NULL, 0);
}
