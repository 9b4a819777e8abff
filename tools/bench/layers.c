// `yoke bench layers`.
#include "tools/bench/bench.h"
#include "tools/bench/layered_loader.h"
#include "tools/bench/rounds.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_CALLS = 10000000,
    WARM_UP_CALLS = 500,
};

struct plan {
    struct bench_options common;
    size_t calls;
};

// The first is the baseline.
static const struct layer_choice choices[] = {
    {.name = "off"},
    {.name = "validation", .validates = true},
    {.name = "summary", .trace_mode = "summary"},
    {.name = "timeline", .trace_mode = "timeline"},
};

static ur_result_t mark_and_release(const struct layered_loader *loader, ur_queue_handle_t queue) {
    ur_event_handle_t event;
    TRY(loader->urEnqueueEventsWait(queue, 0, NULL, &event));
    return loader->urEventRelease(event);
}

static ur_result_t query(const struct layered_loader *loader, ur_queue_handle_t queue) {
    ur_queue_flags_t flags;
    return loader->urQueueGetInfo(queue, UR_QUEUE_INFO_FLAGS, sizeof flags, &flags, NULL);
}

static const struct action {
    const char *name;
    ur_result_t (*run)(const struct layered_loader *loader, ur_queue_handle_t queue);
} actions[] = {{"marker and release", mark_and_release}, {"query", query}};

struct turn {
    const struct layered_loader *loader;
    const struct action *action;
    size_t calls;
    size_t thread_count;
    atomic_size_t ready_count;
};

struct worker {
    struct turn *turn;
    ur_queue_handle_t queue;
    ur_result_t result;
    uint64_t nanoseconds;
};

static ur_result_t repeat(const struct worker *worker, size_t calls) {
    for (size_t i = 0; i < calls; i++) {
        TRY(worker->turn->action->run(worker->turn->loader, worker->queue));
    }
    return UR_RESULT_SUCCESS;
}

static void *work(void *data) {
    struct worker *worker = data;
    struct turn *turn = worker->turn;
    ur_result_t warmed = repeat(worker, WARM_UP_CALLS);
    // A turn can be shorter than a thread's waking, so neither sleeps.
    for (turn->ready_count++; turn->ready_count < turn->thread_count;) {
        sched_yield();
    }
    uint64_t start = clock_now();
    ur_result_t result = warmed == UR_RESULT_SUCCESS ? repeat(worker, turn->calls) : warmed;
    worker->nanoseconds = clock_now() - start;
    worker->result =
        result == UR_RESULT_SUCCESS ? turn->loader->urQueueFinish(worker->queue) : result;
    return NULL;
}

// Gives the slower thread's time for one repetition.
static ur_result_t take_turn(void *state, double *seconds) {
    struct turn *turn = state;
    struct worker own = {.turn = turn, .queue = turn->loader->queues[0]};
    struct worker other = {.turn = turn, .queue = turn->loader->queues[1]};
    bool has_other = turn->thread_count > 1;
    pthread_t thread;
    turn->ready_count = 0;
    if (has_other && pthread_create(&thread, NULL, work, &other) != 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a thread");
    }
    work(&own);
    if (has_other) {
        pthread_join(thread, NULL);
    }
    *seconds = (double)size_max(own.nanoseconds, other.nanoseconds) * 1e-9 / (double)turn->calls;
    return bench_check(turn->action->name,
                       own.result != UR_RESULT_SUCCESS ? own.result : other.result);
}

static ur_result_t time_action(const struct plan *plan, const struct layered_loader *loaders,
                               const struct action *action, size_t thread_count,
                               struct table *table) {
    struct turn turns[COUNT_OF(choices)];
    struct timed_case cases[COUNT_OF(choices)];
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        turns[i] = (struct turn){&loaders[i], action, plan->calls, thread_count, 0};
        cases[i] = (struct timed_case){.take_turn = take_turn, .state = &turns[i]};
    }
    TRY(rounds_run(cases, COUNT_OF(choices), plan->common.rounds));
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        table_add_text(table, action->name);
        table_add_number(table, (double)thread_count, 0);
        table_add_text(table, choices[i].name);
        table_add_number(table, cases[i].median * 1e9, 1);
        table_add_number(table, cases[i].spread * 100, 1);
        table_add_number(table, i > 0 ? (cases[i].median - cases[0].median) * 1e9 : NAN, 1);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t time_all(const struct plan *plan, const char *adapter_path,
                            ur_device_handle_t device, struct table *table) {
    struct layered_loader loaders[COUNT_OF(choices)];
    size_t count = 0;
    ur_result_t result = UR_RESULT_SUCCESS;
    for (; count < COUNT_OF(choices) && result == UR_RESULT_SUCCESS; count++) {
        result = layered_loader_open(&loaders[count], &choices[count], adapter_path, device);
    }
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        for (size_t threads = 1; threads <= 2 && result == UR_RESULT_SUCCESS; threads++) {
            result = time_action(plan, loaders, &actions[i], threads, table);
        }
    }
    for (size_t i = 0; i < count; i++) {
        bool has_traced = layered_loader_close(&loaders[i]);
        if (result == UR_RESULT_SUCCESS && choices[i].trace_mode && !has_traced) {
            result = fail(UR_RESULT_ERROR_UNKNOWN, "YOKE_TRACE=%s wrote nothing", choices[i].name);
        }
    }
    return result;
}

static bool measure(const void *state, const struct inventory_device *device,
                    const char *adapter_path) {
    const struct plan *plan = state;
    static const char *const columns[] = {"operation",   "threads",        "layer",
                                          "nanoseconds", "spread_percent", "added_nanoseconds"};
    struct table table = {.columns = columns, .column_count = COUNT_OF(columns)};
    char line[128];
    bench_note_device(&table, device);
    table_add_note(&table, "adapter", adapter_path);
    snprintf(line, sizeof line, "medians of %zu rounds in turns, of %zu repetitions a thread",
             plan->common.rounds, plan->calls);
    table_add_note(&table, "method", line);
    ur_result_t result = time_all(plan, adapter_path, device->handle, &table);
    bool succeeded = bench_report(&layers_command, &plan->common, result, &table);
    table_deinit(&table);
    return succeeded;
}

static int run_layers(int count, char **arguments) {
    struct plan plan = {.common.rounds = 21, .calls = 5000};
    const struct command_option options[] = {{"calls", .count = &plan.calls, .most = MAX_CALLS},
                                             {0}};
    bench_read_options(&layers_command, count, arguments, options, &plan.common);
    layered_loader_unset_layers();
    return bench_on_device(&layers_command, &plan.common, measure, &plan);
}

const struct command layers_command = {
    .name = "bench layers",
    .help = "Usage: yoke bench layers [OPTIONS...]\n"
            "\n"
            "Times a marker with its release, and a query that enqueues nothing: with no layer,\n"
            "with full validation, and with YOKE_TRACE=summary and timeline, in turns. Each runs\n"
            "on one thread, and on two with a queue each, where the slower thread's time counts.\n"
            "The traces go to temporary files.\n"
            "\n"
            "Options:\n"
            "  --device SELECTOR   The device, as for 'yoke run'. The default is the first GPU.\n"
            "  --rounds NUMBER     How many turns each gets (default 21).\n"
            "  --calls NUMBER      Repetitions in a turn (default 5000).\n"
            "  --csv FILE          Also write the table to FILE.\n"
            "  --json              Print JSON.\n"
            "  -h, --help          Print this help.\n"
            "\n"
            "Examples:\n"
            "  yoke bench layers --device host\n"
            "\n"
            "The status is 1 when something fails, and 2 for bad usage.\n",
    .run = run_layers,
};
