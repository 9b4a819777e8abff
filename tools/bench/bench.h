// What the benchmarks of `yoke bench` share.
#ifndef YOKE_BENCH_BENCH_H
#define YOKE_BENCH_BENCH_H

#include "tools/bench/table.h"
#include "tools/command.h"
#include "tools/inventory.h"
#include "util/error.h"

extern const struct command layers_command;
extern const struct command kernels_command;
extern const struct command overhead_command;
extern const struct command scale_command;

// What every benchmark takes.
struct bench_options {
    const char *selector;
    const char *csv_path;
    bool as_json;
    size_t rounds;
};

// Ends a benchmark's table of options.
#define BENCH_OPTIONS                                                                              \
    {"device", required_argument, NULL, 'd'}, {"rounds", required_argument, NULL, 'r'},            \
        {"csv", required_argument, NULL, 'c'}, {"json", no_argument, NULL, 'j'},                   \
        {"help", no_argument, NULL, 'h'}, {                                                        \
        0                                                                                          \
    }

// Reads those into `common`, up to the next option that is the benchmark's own, and gives its
// letter, or -1 at the end. Bad usage exits, after a message.
int bench_next_option(const struct command *command, int count, char **arguments,
                      const struct option *options, struct bench_options *common);

// Calls `measure` with a selected GPU if there is one, or else any selected device. Gives the exit
// status.
int bench_on_device(const struct command *command, const struct bench_options *common,
                    bool (*measure)(const void *plan, const struct inventory_device *device,
                                    const char *adapter_path),
                    const void *plan);

// Passes on the result of a call, and records a failure as this program's last error.
static inline ur_result_t bench_check(const char *what, ur_result_t result) {
    return result == UR_RESULT_SUCCESS
               ? result
               : fail(result, "%s gave %s", what, inventory_explain(NULL, result));
}

void bench_note_device(struct table *table, const struct inventory_device *device);

// Reads an option's whole number. False, after a message, when it is not from 1 to `most`.
bool bench_read_count(const struct command *command, const char *option, const char *text,
                      size_t most, size_t *count);

// Prints the table as text or JSON, and writes it to a CSV file if one is wanted. False after a
// message.
bool bench_report(const struct command *command, const struct bench_options *common,
                  const struct table *table);

#endif
