// `yoke bench`: picks a benchmark.
#include "tools/bench/bench.h"

#include "util/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const benchmarks[] = {&overhead_command, &kernels_command,
                                                   &layers_command};

const struct inventory_device *bench_pick_device(const struct inventory *inventory) {
    const struct inventory_device *best = NULL;
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        const struct inventory_adapter *adapter = &inventory->adapters[i];
        for (size_t j = 0; j < adapter->device_count; j++) {
            const struct inventory_device *device = &adapter->devices[j];
            if (device->selected && (!best || (strcasecmp(best->type, "gpu") != 0 &&
                                               strcasecmp(device->type, "gpu") == 0))) {
                best = device;
            }
        }
    }
    return best;
}

bool bench_read_count(const struct command *command, const char *option, const char *text,
                      size_t most, size_t *count) {
    char *end;
    // As a real number, so that 1e6 is a million.
    double number = strtod(text, &end);
    if (end[strspn(end, " ")] != '\0' || !(number >= 1 && number <= (double)most) ||
        number != (double)(size_t)number) {
        command_complain(command, "%s takes a whole number from 1 to %zu, not \"%s\"", option, most,
                         text);
        return false;
    }
    *count = (size_t)number;
    return true;
}

static bool write_csv(const struct table *table, const char *path) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return false;
    }
    bool is_written = table_print_csv(table, file) && !ferror(file);
    return fclose(file) == 0 && is_written;
}

bool bench_report(const struct command *command, const struct table *table, bool as_json,
                  const char *csv_path) {
    if (!(as_json ? table_print_json(table, stdout) : table_print(table, stdout))) {
        command_complain(command, "out of memory");
        return false;
    }
    if (csv_path && !write_csv(table, csv_path)) {
        command_complain(command, "cannot write %s: %s", csv_path, strerror(errno));
        return false;
    }
    return true;
}

static int run_benchmark(int count, char **arguments) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    command_next_option(&bench_command, count, arguments, options);
    int first = optind;
    for (size_t i = 0; first < count && i < COUNT_OF(benchmarks); i++) {
        if (strcmp(arguments[first], benchmarks[i]->name + strlen("bench ")) == 0) {
            optind = 0;
            return benchmarks[i]->run(count - first, arguments + first);
        }
    }
    if (first < count) {
        command_complain(&bench_command, "unknown benchmark %s", arguments[first]);
    } else {
        command_complain(&bench_command, "no benchmark was named");
    }
    return command_suggest_help(&bench_command);
}

const struct command bench_command = {
    .name = "bench",
    .summary = "Time Yoke beside the raw driver, OpenMP or another runtime",
    .help = "Usage: yoke bench BENCHMARK [OPTIONS...]\n"
            "\n"
            "Benchmarks:\n"
            "  overhead   What launches, allocations, copies and fills cost.\n"
            "  layers     What validation and tracing add to a call.\n"
            "  kernels    The Basic kernels of the RAJA Performance Suite, as libyoke's loops.\n"
            "\n"
            "Examples:\n"
            "  yoke bench overhead --device cuda:0\n"
            "  yoke bench overhead --help\n",
    .run = run_benchmark,
};
