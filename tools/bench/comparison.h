// Times operations through Yoke, in turns with the raw driver, OpenMP or a peer runtime. For one
// thread.
#ifndef YOKE_BENCH_COMPARISON_H
#define YOKE_BENCH_COMPARISON_H

#include "tools/bench/bench.h"
#include "tools/bench/operations.h"
#include "tools/bench/rounds.h"

// Starts with its command, and the default of its rounds.
struct comparison {
    const struct command *command;
    struct bench_options common;
    struct bench_peer peer;
    const char *filter;
    bool is_one_process;

    // While it runs, in this order: the driver or OpenMP, the peer, and Yoke, which is always
    // there.
    struct implementation *implementations[MAX_IMPLEMENTATIONS];
    size_t count;
};

// With one option of the benchmark's own. Bad usage exits, after a message.
void comparison_read_options(struct comparison *comparison, int count, char **arguments,
                             struct command_option own);
bool comparison_wants(const struct comparison *comparison, const struct operation *operation);
// Says that the filter lets nothing through, and gives the exit status.
int comparison_refuse_filter(const struct comparison *comparison);

// Gives the table its columns and rows. False when an operation has failed.
typedef bool comparison_body(const struct comparison *comparison, const void *data,
                             struct table *table);
// Opens the implementations, runs the body and reports its table. Gives the exit status.
int comparison_run(struct comparison *comparison, comparison_body *body, const void *data);

// Prepares trials of one operation, times each into the case at its index, and ends them. The first
// is the baseline. A failure has had its message.
ur_result_t comparison_time(const struct comparison *comparison, struct trial *trials, size_t count,
                            struct timed_case *cases);

#endif
