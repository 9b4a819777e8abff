#include "tools/bench/kernels_other_process.h"

#include "tools/bench/other_process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum step {
    OPEN,
    CHECK,
    TIME,
};

struct request {
    enum step step;
    struct baseline *baseline; // An address in the other process.
    char device[64];
    enum kernel kernel;
    size_t size;
    size_t repetitions;
};

struct answer {
    ur_result_t result;
    struct error error;
    struct baseline *baseline;
    struct variant variant;
    double number; // A checksum, or seconds.
};

struct baseline {
    yoke_place_t *place;
    struct variant variant;
};

static struct other_process process;
static bool is_woken;

static ur_result_t open_baseline(const char *device, size_t block, const char *cub,
                                 struct baseline **opened) {
    struct baseline *baseline = *opened = calloc(1, sizeof *baseline);
    if (!baseline) {
        return fail_out_of_memory();
    }
    TRY(library_status(yoke_enter(baseline->place = yoke_open(device))));
    ur_result_t result = variant_open_cuda(&baseline->variant, block, cub);
    yoke_leave();
    return result;
}

static ur_result_t work(const struct request *request, struct problem *problem, double *number) {
    struct variant *variant = &request->baseline->variant;
    if (request->step == TIME) {
        return variant_time(variant, problem, request->repetitions, number);
    }
    problem_deinit(problem);
    TRY(problem_init(problem, request->kernel, request->size));
    return variant_check(variant, problem, number);
}

// Until the first process closes the channel. The end of this one frees what it has.
static void serve(size_t block, const char *cub) {
    struct problem problem = {0};
    struct request request;
    while (recv(process.channel, &request, sizeof request, MSG_WAITALL) == sizeof request) {
        struct answer answer = {.baseline = request.baseline};
        if (request.step == OPEN) {
            answer.result = open_baseline(request.device, block, cub, &answer.baseline);
        } else {
            yoke_enter(request.baseline->place);
            answer.result = work(&request, &problem, &answer.number);
            yoke_leave();
        }
        answer.error = *error_last();
        answer.variant = answer.baseline ? answer.baseline->variant : answer.variant;
        send(process.channel, &answer, sizeof answer, MSG_NOSIGNAL);
    }
}

ur_result_t baseline_process_start(size_t block, const char *cub) {
    TRY(other_process_fork(&process));
    if (process.id == 0) {
        serve(block, cub);
        _exit(0);
    }
    return UR_RESULT_SUCCESS;
}

void baseline_process_stop(void) {
    other_process_stop(&process);
}

static ur_result_t ask(const struct request *request, struct answer *answer) {
    // The other process starts at its first byte.
    is_woken = is_woken || send(process.channel, "", 1, MSG_NOSIGNAL) == 1;
    if (send(process.channel, request, sizeof *request, MSG_NOSIGNAL) != sizeof *request ||
        recv(process.channel, answer, sizeof *answer, MSG_WAITALL) != sizeof *answer) {
        return fail(UR_RESULT_ERROR_UNKNOWN, "the baseline's process has ended");
    }
    return answer->result == UR_RESULT_SUCCESS ? UR_RESULT_SUCCESS
                                               : fail(answer->result, "%s", answer->error.message);
}

static ur_result_t ask_elsewhere(struct variant *variant, const struct problem *problem,
                                 size_t repetitions, double *number) {
    const struct request request = {repetitions > 0 ? TIME : CHECK, variant->state,
                                    .kernel = problem->kernel, .size = (size_t)problem->n,
                                    .repetitions = repetitions};
    struct answer answer;
    TRY(ask(&request, &answer));
    // It is a fork, so a literal has the same address in both.
    variant->name = answer.variant.name;
    variant->block = answer.variant.block;
    *number = answer.number;
    return UR_RESULT_SUCCESS;
}

ur_result_t baseline_process_open(struct variant *variant, const char *device) {
    struct request request = {.step = OPEN};
    struct answer answer;
    *variant = (struct variant){.ask_elsewhere = ask_elsewhere};
    snprintf(request.device, sizeof request.device, "%s", device);
    TRY(ask(&request, &answer));
    variant->state = answer.baseline;
    variant->lacks_algorithms = answer.variant.lacks_algorithms;
    return UR_RESULT_SUCCESS;
}
