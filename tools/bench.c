// `yoke bench`: replaces itself with the benchmarks, a program apart because they are large.
#include "tools/bench_help.h"

#include "tools/command.h"
#include "tools/library_path.h"

#include <stdlib.h>
#include <string.h>

static int run_benchmarks(int count, char **arguments) {
    (void)count;
    arguments[0] = "yoke-bench";
    int cause = execute_beside_loader("tools/bench", arguments);
    command_complain(&bench_command, "cannot run %s: %s", arguments[0], strerror(cause));
    return EXIT_FAILURE;
}

const struct command bench_command = {
    .name = "bench",
    .summary = "Time Yoke beside the raw driver, OpenMP or another runtime",
    .help = bench_help,
    .run = run_benchmarks,
};
