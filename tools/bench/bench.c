// yoke-bench, which `yoke bench` starts: picks a benchmark.
#include "tools/bench/bench.h"

#include "tools/bench/rounds.h"
#include "tools/bench_help.h"
#include "tools/selection.h"
#include "util/file.h"
#include "util/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *const benchmarks[] = {&overhead_command, &kernels_command,
                                                   &layers_command,   &scale_command,
                                                   &sweep_command,    &start_command};

static const struct inventory_device *pick_device(const struct inventory *inventory,
                                                  const char **adapter_path) {
    const struct inventory_device *best = NULL;
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        const struct inventory_adapter *adapter = &inventory->adapters[i];
        ARRAY_FOR_EACH(device, &adapter->devices) {
            if (device->selected && (!best || (strcasecmp(best->type, "gpu") != 0 &&
                                               strcasecmp(device->type, "gpu") == 0))) {
                best = device;
                *adapter_path = adapter->path;
            }
        }
    }
    return best;
}

int bench_on_device(const struct command *command, const struct bench_options *common,
                    bool (*measure)(const void *plan, const struct inventory_device *device,
                                    const char *adapter_path),
                    const void *plan) {
    if (common->selector && !selection_apply(command, common->selector)) {
        return EXIT_FAILURE;
    }
    struct inventory inventory;
    const char *adapter_path = NULL;
    const struct inventory_device *device = inventory_init(&inventory) == UR_RESULT_SUCCESS
                                                ? pick_device(&inventory, &adapter_path)
                                                : NULL;
    if (!device) {
        command_complain(command, "there is no device; 'yoke info' says why");
    }
    bool succeeded = device && measure(plan, device, adapter_path);
    inventory_deinit(&inventory);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

void bench_note_device(struct table *table, const struct inventory_device *device) {
    char line[sizeof device->selector + sizeof device->name + 8];
    snprintf(line, sizeof line, "%s, %s", device->selector, device->name);
    table_add_note(table, "device", line);
}

void bench_read_options(const struct command *command, int count, char **arguments,
                        const struct command_option *own, struct bench_options *common) {
    const struct command_option shared[] = {
        {"device", .text = &common->selector},
        {"rounds", .count = &common->rounds, .most = MAX_ROUNDS},
        {"csv", .text = &common->csv_path},
        {"json", .flag = &common->as_json},
        {0},
    };
    command_read_options(command, count, arguments, own, shared);
}

void bench_check_peer(const struct command *command, const struct bench_peer *peer) {
    if (!peer->loader != !peer->adapter) {
        command_complain(command, "--peer and --peer-adapter go together");
        exit(command_suggest_help(command));
    }
}

bool bench_has_backend(const struct inventory_device *device, const char *backend) {
    size_t length = strlen(backend);
    return strncmp(device->selector, backend, length) == 0 && device->selector[length] == ':';
}

ur_result_t bench_resident_kib(double *kibibytes) {
    SCOPED_TEXT(sizes);
    const char *resident =
        file_read_path("/proc/self/statm", &sizes) ? strchr(text_string(&sizes), ' ') : NULL;
    if (!resident) {
        return fail(UR_RESULT_ERROR_UNKNOWN, "cannot read /proc/self/statm");
    }
    *kibibytes = strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE) / 1024;
    return UR_RESULT_SUCCESS;
}

static bool write_csv(const struct table *table, const char *path) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return false;
    }
    bool is_written = table_print_csv(table, file) && !ferror(file);
    return fclose(file) == 0 && is_written;
}

bool bench_report(const struct command *command, const struct bench_options *common,
                  ur_result_t result, const struct table *table) {
    if (result != UR_RESULT_SUCCESS) {
        command_complain(command, "%s", error_last()->message);
        return false;
    }
    const char *csv_path = common->csv_path;
    if (!(common->as_json ? table_print_json(table, stdout) : table_print(table, stdout))) {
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

const struct command bench_command = {.name = "bench", .help = bench_help};

int main(int count, char **arguments) {
    return command_flush_output(run_benchmark(count, arguments));
}
