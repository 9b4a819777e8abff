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
extern const struct command start_command;
extern const struct command sweep_command;

// What every benchmark takes.
struct bench_options {
    const char *selector;
    const char *csv_path;
    bool as_json;
    size_t rounds;
};

// Reads the common options, and the benchmark's own, which end with {0}. Bad usage exits, after a
// message.
void bench_read_options(const struct command *command, int count, char **arguments,
                        const struct command_option *own, struct bench_options *common);

// Another Unified Runtime to compare with. Both are null when there is none.
struct bench_peer {
    const char *loader;
    const char *adapter;
};

// Exits, after a message, when only one of the two was given.
void bench_check_peer(const struct command *command, const struct bench_peer *peer);

// Such as "cuda", as a selector names it.
bool bench_has_backend(const struct inventory_device *device, const char *backend);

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

// The memory that this process has now.
ur_result_t bench_resident_kib(double *kibibytes);

void bench_note_device(struct table *table, const struct inventory_device *device);

// Prints the table as text or JSON, and writes it to a CSV file if one is wanted; or, when `result`
// is a failure, its cause. False after a message.
bool bench_report(const struct command *command, const struct bench_options *common,
                  ur_result_t result, const struct table *table);

#endif
