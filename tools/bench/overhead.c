// `yoke bench overhead`.
#include "tools/bench/comparison.h"
#include "util/numbers.h"

#include <math.h>

enum {
    MAX_BULK_MIB = 16384,
};

static const char *const columns[] = {"operation",      "by",    "microseconds",
                                      "spread_percent", "ratio", "gb_per_second"};

static void add_row(struct table *table, const struct trial *trial, const struct timed_case *timed,
                    bool has_baseline) {
    double bytes = (double)(trial->operation->bytes_moved * trial->size);
    table_add_text(table, trial->operation->name);
    table_add_text(table, trial->implementation->name);
    table_add_number(table, timed->median * 1e6, 3);
    table_add_number(table, timed->spread * 100, 1);
    table_add_number(table, has_baseline ? timed->ratio : NAN, 3);
    table_add_number(table, bytes > 0 ? bytes / timed->median * 1e-9 : NAN, 1);
}

static bool time_operation(const struct comparison *comparison, const struct operation *operation,
                           size_t bulk_mib, struct table *table) {
    struct trial trials[MAX_IMPLEMENTATIONS];
    struct timed_case cases[MAX_IMPLEMENTATIONS];
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        if (trial_is_possible(operation, comparison->implementations[i])) {
            trials[count++] = (struct trial){.operation = operation,
                                             .implementation = comparison->implementations[i],
                                             .bulk_size = bulk_mib << 20};
        }
    }
    ur_result_t result = comparison_time(comparison, trials, count, cases);
    for (size_t i = 0; i < count && result == UR_RESULT_SUCCESS; i++) {
        add_row(table, &trials[i], &cases[i], count > 1);
    }
    return result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static bool time_all(const struct comparison *comparison, const void *data, struct table *table) {
    size_t bulk_mib = *(const size_t *)data;
    char line[32];
    snprintf(line, sizeof line, "%zu MiB", bulk_mib);
    table_add_note(table, "bulk", line);
    table->columns = columns;
    table->column_count = COUNT_OF(columns);
    bool succeeded = true;
    for (size_t i = 0; i < operation_count; i++) {
        if (comparison_wants(comparison, &operations[i])) {
            succeeded &= time_operation(comparison, &operations[i], bulk_mib, table);
        }
    }
    return succeeded;
}

static int run_overhead(int count, char **arguments) {
    size_t bulk_mib = 256;
    struct comparison comparison = {.command = &overhead_command, .common.rounds = 21};
    comparison_read_options(
        &comparison, count, arguments,
        (struct command_option){"bulk", .count = &bulk_mib, .most = MAX_BULK_MIB});
    bool matches_any = false;
    for (size_t i = 0; i < operation_count; i++) {
        matches_any |= comparison_wants(&comparison, &operations[i]);
    }
    return matches_any ? comparison_run(&comparison, time_all, &bulk_mib)
                       : comparison_refuse_filter(&comparison);
}

const struct command overhead_command = {
    .name = "bench overhead",
    .help =
        "Usage: yoke bench overhead [OPTIONS...]\n"
        "\n"
        "Times launches, allocations, copies, fills and a SAXPY through Yoke, in turns with the "
        "raw\n"
        "driver on CUDA and with OpenMP on the host, and checks every result. A ratio is to the\n"
        "first row of its operation. The spread is between the first and the third quartile.\n"
        "\n"
        "Options:\n"
        "  --device SELECTOR     The device, as for 'yoke run'. The default is the first GPU.\n"
        "  --filter TEXT         Only the operations that have TEXT in their names.\n"
        "  --peer FILE           Also time this other Unified Runtime loader,\n"
        "  --peer-adapter FILE   with this adapter.\n"
        "  --one-process         Run the others in Yoke's process, as its neighbours.\n"
        "  --rounds NUMBER       How many turns each gets (default 21).\n"
        "  --bulk MIB            The size of large copies, fills and arrays (default 256).\n"
        "  --csv FILE            Also write the table to FILE.\n"
        "  --json                Print JSON.\n"
        "  -h, --help            Print this help.\n"
        "\n"
        "Examples:\n"
        "  yoke bench overhead --device cuda:0 --filter launch\n"
        "  yoke bench overhead --device opencl:0 --peer $CMPLR_ROOT/lib/libur_loader.so.0 \\\n"
        "      --peer-adapter $CMPLR_ROOT/lib/libur_adapter_opencl.so.0\n"
        "\n"
        "The status is 1 when something fails or gives a wrong result, and 2 for bad usage.\n",
    .run = run_overhead,
};
