// `yoke bench scale`.
#include "tools/bench/bench.h"
#include "tools/bench/rounds.h"
#include "ur_names.h"
#include "util/clock.h"
#include "util/error.h"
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

struct stage {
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

#define CALL(function, ...)                                                                        \
    do {                                                                                           \
        ur_result_t called = function(__VA_ARGS__);                                                \
        if (called != UR_RESULT_SUCCESS) {                                                         \
            return fail(called, #function " gave %s", result_name(called));                        \
        }                                                                                          \
    } while (0)

static void add_row(struct stage *stage, const char *name, const char *unit, const char *first,
                    double first_figure, const char *then, double then_figure) {
    table_add_text(&stage->table, name);
    table_add_text(&stage->table, unit);
    table_add_text(&stage->table, first);
    table_add_number(&stage->table, first_figure, 1);
    table_add_text(&stage->table, then);
    table_add_number(&stage->table, then_figure, 1);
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
        CALL(asker->ask, asker->queue, UR_QUEUE_INFO_FLAGS, sizeof flags, &flags, NULL);
    }
    *seconds = (double)(clock_now() - start) * 1e-9 / QUERIES_IN_A_TURN;
    return UR_RESULT_SUCCESS;
}

static ur_result_t measure_dispatch(struct stage *stage) {
    const ur_dditable_t *adapter = *(const ur_dditable_t **)stage->queue;
    struct entrant entrants[] = {
        {.take_turn = time_queries,
         .state = &(struct asker){stage->queue, adapter->Queue.pfnGetInfo}},
        {.take_turn = time_queries, .state = &(struct asker){stage->queue, urQueueGetInfo}},
    };
    TRY(rounds_run(entrants, COUNT_OF(entrants), stage->plan->common.rounds));
    add_row(stage, "query", "ns", "direct", entrants[0].median * 1e9, "through the loader",
            entrants[1].median * 1e9);
    return UR_RESULT_SUCCESS;
}

static ur_result_t allocate_and_free(const struct stage *stage) {
    void *block;
    CALL(urUSMDeviceAlloc, stage->context, stage->device, NULL, NULL, BLOCK_BYTES, &block);
    CALL(urUSMFree, stage->context, block);
    return UR_RESULT_SUCCESS;
}

static ur_result_t query_pointer(const struct stage *stage) {
    void *base;
    char *block = stage->blocks[stage->live / 2];
    CALL(urUSMGetMemAllocInfo, stage->context, block + 1, UR_USM_ALLOC_INFO_BASE_PTR, sizeof base,
         (void *)&base, NULL);
    return base == block ? UR_RESULT_SUCCESS
                         : fail(UR_RESULT_ERROR_UNKNOWN, "wrong result: a base");
}

static ur_result_t copy(const struct stage *stage) {
    CALL(urEnqueueUSMMemcpy, stage->queue, false, stage->blocks[0], stage->blocks[stage->live / 2],
         BLOCK_BYTES, 0, NULL, NULL);
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch_with_event(const struct stage *stage) {
    ur_event_handle_t event;
    CALL(urEnqueueKernelLaunch, stage->queue, stage->kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
         0, NULL, &event);
    CALL(urEventRelease, event);
    return UR_RESULT_SUCCESS;
}

static const struct action {
    const char *name;
    ur_result_t (*run)(const struct stage *stage);
} actions[] = {{"allocate and free", allocate_and_free},
               {"query a pointer", query_pointer},
               {"copy 64 B", copy},
               {"launch with an event", launch_with_event}};

struct turn {
    const struct stage *stage;
    const struct action *action;
};

static ur_result_t time_action(void *state, double *seconds) {
    const struct turn *turn = state;
    uint64_t start = clock_now();
    for (int i = 0; i < CALLS_IN_A_TURN; i++) {
        TRY(turn->action->run(turn->stage));
    }
    *seconds = (double)(clock_now() - start) * 1e-9 / CALLS_IN_A_TURN;
    CALL(urQueueFinish, turn->stage->queue);
    return UR_RESULT_SUCCESS;
}

static ur_result_t time_with_live(struct stage *stage, size_t live, double *nanoseconds) {
    for (; stage->live < live; stage->live++) {
        CALL(urUSMDeviceAlloc, stage->context, stage->device, NULL, NULL, BLOCK_BYTES,
             &stage->blocks[stage->live]);
        CALL(urEnqueueEventsWait, stage->queue, 0, NULL, &stage->events[stage->live]);
    }
    CALL(urQueueFinish, stage->queue);
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        struct entrant entrant = {.take_turn = time_action,
                                  .state = &(struct turn){stage, &actions[i]}};
        TRY(rounds_run(&entrant, 1, stage->plan->common.rounds));
        nanoseconds[i] = entrant.median * 1e9;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t measure_growth(struct stage *stage) {
    double few[COUNT_OF(actions)];
    double many[COUNT_OF(actions)];
    char first[32];
    char then[32];
    TRY(time_with_live(stage, size_min(FEW_LIVE, stage->plan->live), few));
    snprintf(first, sizeof first, "%zu live", stage->live);
    TRY(time_with_live(stage, stage->plan->live, many));
    snprintf(then, sizeof then, "%zu live", stage->live);
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        add_row(stage, actions[i].name, "ns", first, few[i], then, many[i]);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch_and_weigh(const struct stage *stage, size_t count, double *kibibytes) {
    for (size_t i = 1; i <= count; i++) {
        TRY(launch_with_event(stage));
        if (i % LAUNCHES_BETWEEN_WAITS == 0 || i == count) {
            CALL(urQueueFinish, stage->queue);
        }
    }
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *resident = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file) {
        fclose(file);
    }
    if (!resident) {
        return fail(UR_RESULT_ERROR_UNKNOWN, "cannot read /proc/self/statm");
    }
    *kibibytes = strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE) / 1024;
    return UR_RESULT_SUCCESS;
}

static double busy_microseconds_of_a_sleep(void) {
    clock_t start = clock();
    usleep(IDLE_MICROSECONDS);
    return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

static ur_result_t measure_endurance(struct stage *stage) {
    double warm;
    double last;
    char then[48];
    TRY(launch_and_weigh(stage, stage->plan->launches / 100 + 1, &warm));
    TRY(launch_and_weigh(stage, stage->plan->launches, &last));
    snprintf(then, sizeof then, "%zu launches", stage->plan->launches);
    add_row(stage, "resident memory", "KiB", "warm", warm, then, last);
    double just_after = busy_microseconds_of_a_sleep();
    add_row(stage, "CPU time in 0.2 s idle", "us", "after work", just_after, "later",
            busy_microseconds_of_a_sleep());
    return UR_RESULT_SUCCESS;
}

static ur_result_t run_stage(struct stage *stage) {
    static const char source[] = "YOKE_KERNEL(nothing, (int, unused)) { (void)unused; }";
    yoke_program_source_t note = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &note};
    CALL(urContextCreate, 1, &stage->device, NULL, &stage->context);
    CALL(urQueueCreate, stage->context, stage->device, NULL, &stage->queue);
    CALL(urProgramCreateWithIL, stage->context, source, strlen(source), &properties,
         &stage->program);
    CALL(urProgramBuild, stage->context, stage->program, "");
    CALL(urKernelCreate, stage->program, "nothing", &stage->kernel);
    CALL(urKernelSetArgValue, stage->kernel, 0, sizeof(int), NULL, &(int){0});
    TRY(measure_dispatch(stage));
    TRY(measure_endurance(stage));
    return measure_growth(stage);
}

// The loader refuses what is still null.
static void clear_stage(struct stage *stage) {
    for (size_t i = 0; stage->blocks && stage->events && i < stage->live; i++) {
        urEventRelease(stage->events[i]);
        urUSMFree(stage->context, stage->blocks[i]);
    }
    urKernelRelease(stage->kernel);
    urProgramRelease(stage->program);
    urQueueRelease(stage->queue);
    urContextRelease(stage->context);
    free((void *)stage->blocks);
    free((void *)stage->events);
    table_deinit(&stage->table);
}

static bool measure(const void *state, const struct inventory_device *device,
                    const char *adapter_path) {
    static const char *const columns[] = {"measure",      "unit", "first",
                                          "first_figure", "then", "then_figure"};
    const struct plan *plan = state;
    struct stage stage = {.plan = plan,
                          .device = device->handle,
                          .blocks = calloc(plan->live, sizeof(void *)),
                          .events = calloc(plan->live, sizeof(ur_event_handle_t)),
                          .table = {.columns = columns, .column_count = COUNT_OF(columns)}};
    bench_note_device(&stage.table, device);
    table_add_note(&stage.table, "adapter", adapter_path);
    bool succeeded = (stage.blocks && stage.events ? run_stage(&stage) : fail_out_of_memory()) ==
                     UR_RESULT_SUCCESS;
    if (succeeded) {
        succeeded = bench_report(&scale_command, &plan->common, &stage.table);
    } else {
        command_complain(&scale_command, "%s", error_last()->message);
    }
    clear_stage(&stage);
    return succeeded;
}

static int run_scale(int count, char **arguments) {
    static const struct option options[] = {{"live", required_argument, NULL, 'l'},
                                            {"launches", required_argument, NULL, 'n'},
                                            BENCH_OPTIONS};
    const struct command *command = &scale_command;
    struct plan plan = {.common.rounds = 21, .live = 1000000, .launches = 10000000};
    for (int letter;
         (letter = bench_next_option(command, count, arguments, options, &plan.common)) != -1;) {
        if (!(letter == 'l' ? bench_read_count(command, "--live", optarg, MAX_LIVE, &plan.live)
                            : bench_read_count(command, "--launches", optarg, MAX_LAUNCHES,
                                               &plan.launches))) {
            return command_suggest_help(command);
        }
    }
    return bench_on_device(command, &plan.common, measure, &plan);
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
