// `yoke bench scale`.
#include "tools/bench/bench.h"
#include "tools/bench/rounds.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <ur_ddi.h>
#include <yoke/extensions.h>

enum {
    FEW_LIVE = 1000,
    MAX_LIVE = 100000000,
    MAX_LAUNCHES = 1000000000,
    BLOCK_BYTES = 64,
    CALLS_IN_A_TURN = 2000,
    QUERIES_IN_A_TURN = 200000,
    LAUNCHES_BETWEEN_WAITS = 1000,
    IDLE_MICROSECONDS = 200000,
};

struct plan {
    struct bench_options common;
    size_t live;
    size_t launches;
};

struct workload {
    const struct plan *plan;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    ur_program_handle_t program;
    ur_kernel_handle_t kernel;
    size_t live;
    void **blocks;
    ur_event_handle_t *events;
    struct table table;
};

#define CHECKED(function, ...) bench_check(#function, function(__VA_ARGS__))

static void add_row(struct workload *workload, const char *name, const char *unit,
                    const char *first, double first_figure, const char *then, double then_figure) {
    table_add_text(&workload->table, name);
    table_add_text(&workload->table, unit);
    table_add_text(&workload->table, first);
    table_add_number(&workload->table, first_figure, 1);
    table_add_text(&workload->table, then);
    table_add_number(&workload->table, then_figure, 1);
}

struct asker {
    ur_queue_handle_t queue;
    ur_pfnQueueGetInfo_t ask;
};

static ur_result_t time_queries(void *state, double *seconds) {
    const struct asker *asker = state;
    ur_queue_flags_t flags;
    uint64_t start = clock_now();
    for (int i = 0; i < QUERIES_IN_A_TURN; i++) {
        TRY(CHECKED(asker->ask, asker->queue, UR_QUEUE_INFO_FLAGS, sizeof flags, &flags, NULL));
    }
    *seconds = (double)(clock_now() - start) * 1e-9 / QUERIES_IN_A_TURN;
    return UR_RESULT_SUCCESS;
}

static ur_result_t measure_dispatch(struct workload *workload) {
    const ur_dditable_t *adapter = *(const ur_dditable_t **)workload->queue;
    struct timed_case cases[] = {
        {.take_turn = time_queries,
         .state = &(struct asker){workload->queue, adapter->Queue.pfnGetInfo}},
        {.take_turn = time_queries, .state = &(struct asker){workload->queue, urQueueGetInfo}},
    };
    TRY(rounds_run(cases, COUNT_OF(cases), workload->plan->common.rounds));
    add_row(workload, "query", "ns", "direct", cases[0].median * 1e9, "through the loader",
            cases[1].median * 1e9);
    return UR_RESULT_SUCCESS;
}

static ur_result_t allocate_and_free(const struct workload *workload) {
    void *block;
    TRY(CHECKED(urUSMDeviceAlloc, workload->context, workload->device, NULL, NULL, BLOCK_BYTES,
                &block));
    return CHECKED(urUSMFree, workload->context, block);
}

static ur_result_t query_pointer(const struct workload *workload) {
    void *base;
    char *block = workload->blocks[workload->live / 2];
    TRY(CHECKED(urUSMGetMemAllocInfo, workload->context, block + 1, UR_USM_ALLOC_INFO_BASE_PTR,
                sizeof base, (void *)&base, NULL));
    return base == block ? UR_RESULT_SUCCESS
                         : fail(UR_RESULT_ERROR_UNKNOWN, "wrong result: a base");
}

static ur_result_t copy(const struct workload *workload) {
    return CHECKED(urEnqueueUSMMemcpy, workload->queue, false, workload->blocks[0],
                   workload->blocks[workload->live / 2], BLOCK_BYTES, 0, NULL, NULL);
}

static ur_result_t launch_with_event(const struct workload *workload) {
    ur_event_handle_t event;
    TRY(CHECKED(urEnqueueKernelLaunch, workload->queue, workload->kernel, 1, NULL, &(size_t){1},
                NULL, 0, NULL, 0, NULL, &event));
    return CHECKED(urEventRelease, event);
}

static const struct action {
    const char *name;
    ur_result_t (*run)(const struct workload *workload);
} actions[] = {{"allocate and free", allocate_and_free},
               {"query a pointer", query_pointer},
               {"copy 64 B", copy},
               {"launch with an event", launch_with_event}};

struct turn {
    const struct workload *workload;
    const struct action *action;
};

static ur_result_t time_action(void *state, double *seconds) {
    const struct turn *turn = state;
    uint64_t start = clock_now();
    for (int i = 0; i < CALLS_IN_A_TURN; i++) {
        TRY(turn->action->run(turn->workload));
    }
    *seconds = (double)(clock_now() - start) * 1e-9 / CALLS_IN_A_TURN;
    return CHECKED(urQueueFinish, turn->workload->queue);
}

static ur_result_t time_with_live(struct workload *workload, size_t live, double *nanoseconds) {
    for (; workload->live < live; workload->live++) {
        TRY(CHECKED(urUSMDeviceAlloc, workload->context, workload->device, NULL, NULL, BLOCK_BYTES,
                    &workload->blocks[workload->live]));
        TRY(CHECKED(urEnqueueEventsWait, workload->queue, 0, NULL,
                    &workload->events[workload->live]));
    }
    TRY(CHECKED(urQueueFinish, workload->queue));
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        struct timed_case timed = {.take_turn = time_action,
                                   .state = &(struct turn){workload, &actions[i]}};
        TRY(rounds_run(&timed, 1, workload->plan->common.rounds));
        nanoseconds[i] = timed.median * 1e9;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t measure_growth(struct workload *workload) {
    double few[COUNT_OF(actions)];
    double many[COUNT_OF(actions)];
    char first[32];
    char then[32];
    TRY(time_with_live(workload, size_min(FEW_LIVE, workload->plan->live), few));
    snprintf(first, sizeof first, "%zu live", workload->live);
    TRY(time_with_live(workload, workload->plan->live, many));
    snprintf(then, sizeof then, "%zu live", workload->live);
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        add_row(workload, actions[i].name, "ns", first, few[i], then, many[i]);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch_and_weigh(const struct workload *workload, size_t count,
                                    double *kibibytes) {
    for (size_t i = 1; i <= count; i++) {
        TRY(launch_with_event(workload));
        if (i % LAUNCHES_BETWEEN_WAITS == 0 || i == count) {
            TRY(CHECKED(urQueueFinish, workload->queue));
        }
    }
    return bench_resident_kib(kibibytes);
}

static double busy_microseconds_of_a_sleep(void) {
    clock_t start = clock();
    usleep(IDLE_MICROSECONDS);
    return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

static ur_result_t measure_endurance(struct workload *workload) {
    double warm;
    double last;
    char then[48];
    TRY(launch_and_weigh(workload, workload->plan->launches / 100 + 1, &warm));
    TRY(launch_and_weigh(workload, workload->plan->launches, &last));
    snprintf(then, sizeof then, "%zu launches", workload->plan->launches);
    add_row(workload, "resident memory", "KiB", "warm", warm, then, last);
    double just_after = busy_microseconds_of_a_sleep();
    add_row(workload, "CPU time in 0.2 s idle", "us", "after work", just_after, "later",
            busy_microseconds_of_a_sleep());
    return UR_RESULT_SUCCESS;
}

static ur_result_t run_workload(struct workload *workload) {
    static const char source[] = "YOKE_KERNEL(nothing, (int, unused)) { (void)unused; }";
    yoke_program_source_t note = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &note};
    TRY(CHECKED(urContextCreate, 1, &workload->device, NULL, &workload->context));
    TRY(CHECKED(urQueueCreate, workload->context, workload->device, NULL, &workload->queue));
    TRY(CHECKED(urProgramCreateWithIL, workload->context, source, strlen(source), &properties,
                &workload->program));
    TRY(CHECKED(urProgramBuild, workload->context, workload->program, ""));
    TRY(CHECKED(urKernelCreate, workload->program, "nothing", &workload->kernel));
    TRY(CHECKED(urKernelSetArgValue, workload->kernel, 0, sizeof(int), NULL, &(int){0}));
    TRY(measure_dispatch(workload));
    TRY(measure_endurance(workload));
    return measure_growth(workload);
}

// The loader refuses what is still null.
static void workload_deinit(struct workload *workload) {
    for (size_t i = 0; workload->blocks && workload->events && i < workload->live; i++) {
        urEventRelease(workload->events[i]);
        urUSMFree(workload->context, workload->blocks[i]);
    }
    urKernelRelease(workload->kernel);
    urProgramRelease(workload->program);
    urQueueRelease(workload->queue);
    urContextRelease(workload->context);
    free((void *)workload->blocks);
    free((void *)workload->events);
    table_deinit(&workload->table);
}

static bool measure(const void *state, const struct inventory_device *device,
                    const char *adapter_path) {
    static const char *const columns[] = {"measure",      "unit", "first",
                                          "first_figure", "then", "then_figure"};
    const struct plan *plan = state;
    struct workload workload = {.plan = plan,
                                .device = device->handle,
                                .blocks = calloc(plan->live, sizeof(void *)),
                                .events = calloc(plan->live, sizeof(ur_event_handle_t)),
                                .table = {.columns = columns, .column_count = COUNT_OF(columns)}};
    bench_note_device(&workload.table, device);
    table_add_note(&workload.table, "adapter", adapter_path);
    ur_result_t result =
        workload.blocks && workload.events ? run_workload(&workload) : fail_out_of_memory();
    bool succeeded = bench_report(&scale_command, &plan->common, result, &workload.table);
    workload_deinit(&workload);
    return succeeded;
}

static int run_scale(int count, char **arguments) {
    struct plan plan = {.common.rounds = 21, .live = 1000000, .launches = 10000000};
    const struct command_option options[] = {
        {"live", .count = &plan.live, .most = MAX_LIVE},
        {"launches", .count = &plan.launches, .most = MAX_LAUNCHES},
        {0},
    };
    bench_read_options(&scale_command, count, arguments, options, &plan.common);
    return bench_on_device(&scale_command, &plan.common, measure, &plan);
}

const struct command scale_command = {
    .name = "bench scale",
    .help = "Usage: yoke bench scale [OPTIONS...]\n"
            "\n"
            "Times a call with and without the loader, and calls while 1,000 allocations and\n"
            "events are alive and then while many are. It also gives the memory before and after\n"
            "many launches, and the CPU time that an idle runtime uses.\n"
            "\n"
            "Options:\n"
            "  --device SELECTOR   The device, as for 'yoke run'. The default is the first GPU.\n"
            "  --live NUMBER       How many allocations, and events (default 1e6).\n"
            "  --launches NUMBER   How many launches (default 1e7).\n"
            "  --rounds NUMBER     Each time is the median of this many (default 21).\n"
            "  --csv FILE          Also write the table to FILE.\n"
            "  --json              Print JSON.\n"
            "  -h, --help          Print this help.\n"
            "\n"
            "Examples:\n"
            "  yoke bench scale --device host\n"
            "\n"
            "The status is 1 when something fails, and 2 for bad usage.\n",
    .run = run_scale,
};
