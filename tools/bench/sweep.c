// `yoke bench sweep`.
#include "tools/bench/sweep.h"

#include "tools/bench/busy_cores.h"
#include "tools/bench/comparison.h"
#include "util/numbers.h"

#include <math.h>

#define LIMIT 1.2
#define RUNS_OVER_THE_LIMIT 3
#define LARGER 10

static const struct sweep_case *const lists[] = {sweep_work_cases, sweep_memory_cases};

static const char *const columns[] = {"operation", "count",   "of",    "against",
                                      "its_us",    "yoke_us", "ratio", "mark"};

// The peer, or else the raw driver; or null.
static struct implementation *baseline_for(const struct comparison *comparison,
                                           const struct sweep_case *swept) {
    for (size_t i = comparison->count - 1; i-- > 0;) {
        struct implementation *other = comparison->implementations[i];
        if (swept->run ? other->is_runtime : trial_is_possible(&swept->operation, other)) {
            return other;
        }
    }
    return NULL;
}

static ur_result_t time_case(const struct comparison *comparison, const struct sweep_case *swept,
                             size_t count, struct table *table) {
    struct implementation *baseline = baseline_for(comparison, swept);
    struct implementation *sides[] = {baseline, comparison->implementations[comparison->count - 1]};
    struct timed_case times[] = {{.median = NAN}, {.median = NAN}};
    size_t first = baseline ? 0 : 1;
    int runs = 0;
    do {
        struct trial trials[COUNT_OF(sides)];
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            trials[i] = (struct trial){.operation = &swept->operation,
                                       .implementation = sides[i],
                                       .bulk_size = count * swept->bytes_each};
        }
        TRY(comparison_time(comparison, trials + first, COUNT_OF(sides) - first, times + first));
    } while (times[1].ratio > LIMIT && ++runs < RUNS_OVER_THE_LIMIT);
    table_add_text(table, swept->operation.name);
    table_add_number(table, (double)count, 0);
    table_add_text(table, swept->unit);
    table_add_text(table, baseline ? baseline->name : "");
    table_add_number(table, times[0].median * 1e6, 2);
    table_add_number(table, times[1].median * 1e6, 2);
    table_add_number(table, baseline ? times[1].ratio : NAN, 3);
    table_add_text(table, runs == RUNS_OVER_THE_LIMIT ? "OVER" : "");
    return UR_RESULT_SUCCESS;
}

static bool time_list(const struct comparison *comparison, const struct sweep_case *list,
                      struct table *table) {
    bool succeeded = true;
    for (const struct sweep_case *swept = list; swept->usual > 0; swept++) {
        if (!comparison_wants(comparison, &swept->operation)) {
            continue;
        }
        ur_result_t result = time_case(comparison, swept, swept->usual, table);
        if (result == UR_RESULT_SUCCESS) {
            result = time_case(comparison, swept, LARGER * swept->usual, table);
        }
        succeeded &= result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    return succeeded;
}

static bool time_all(const struct comparison *comparison, const void *data, struct table *table) {
    bool is_busy = *(const bool *)data;
    table->columns = columns;
    table->column_count = COUNT_OF(columns);
    table_add_note(table, "cores", is_busy ? "kept busy" : "left idle");
    struct busy_cores busy = {0};
    bool has_started = !is_busy || busy_cores_start(&busy) == UR_RESULT_SUCCESS;
    if (!has_started) {
        command_complain(&sweep_command, "%s", error_last()->message);
    }
    bool succeeded = has_started;
    for (size_t i = 0; i < COUNT_OF(lists) && has_started; i++) {
        succeeded &= time_list(comparison, lists[i], table);
    }
    busy_cores_stop(&busy);
    return succeeded;
}

static int run_sweep(int count, char **arguments) {
    bool is_busy = false;
    struct comparison comparison = {.command = &sweep_command, .common.rounds = 5};
    comparison_read_options(&comparison, count, arguments,
                            (struct command_option){"busy", .flag = &is_busy});
    bool matches_any = false;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct sweep_case *swept = lists[i]; swept->usual > 0; swept++) {
            matches_any |= comparison_wants(&comparison, &swept->operation);
        }
    }
    return matches_any ? comparison_run(&comparison, time_all, &is_busy)
                       : comparison_refuse_filter(&comparison);
}

const struct command sweep_command = {
    .name = "bench sweep",
    .help = "Usage: yoke bench sweep [OPTIONS...]\n"
            "\n"
            "Looks for cliffs: times shapes of ranges, sizes of copies, and counts of queues,\n"
            "threads, events and allocations, each at a usual count and at ten times it, and\n"
            "checks every result. Yoke takes turns with the peer; with none, with the raw CUDA\n"
            "driver for copies and fills. A ratio over 1.2 is measured again, and marked OVER\n"
            "when it is so in three runs. The last run is shown.\n"
            "\n"
            "Options:\n"
            "  --device SELECTOR     The device, as for 'yoke run'. The default is the first GPU.\n"
            "  --filter TEXT         Only the operations that have TEXT in their names.\n"
            "  --peer FILE           Compare with this other Unified Runtime loader,\n"
            "  --peer-adapter FILE   with this adapter.\n"
            "  --one-process         Run the others in Yoke's process, as its neighbours.\n"
            "  --busy                Keep every core busy meanwhile.\n"
            "  --rounds NUMBER       How many turns each gets (default 5).\n"
            "  --csv FILE            Also write the table to FILE.\n"
            "  --json                Print JSON.\n"
            "  -h, --help            Print this help.\n"
            "\n"
            "Examples:\n"
            "  yoke bench sweep --device opencl:0 --peer $CMPLR_ROOT/lib/libur_loader.so.0 \\\n"
            "      --peer-adapter $CMPLR_ROOT/lib/libur_adapter_opencl.so.0\n"
            "  taskset -c 0,1 yoke bench sweep --device cuda:0 --filter pageable --busy\n"
            "\n"
            "The status is 1 when something fails or gives a wrong result, and 2 for bad usage.\n",
    .run = run_sweep,
};
