// What the benchmarks of `yoke bench` share.
#ifndef YOKE_BENCH_BENCH_H
#define YOKE_BENCH_BENCH_H

#include "tools/bench/table.h"
#include "tools/command.h"
#include "tools/inventory.h"

extern const struct command layers_command;
extern const struct command kernels_command;
extern const struct command overhead_command;

// A selected GPU if there is one, or else any selected device, or null.
const struct inventory_device *bench_pick_device(const struct inventory *inventory);

// Reads an option's whole number. False, after a message, when it is not from 1 to `most`.
bool bench_read_count(const struct command *command, const char *option, const char *text,
                      size_t most, size_t *count);

// Prints the table as text or JSON, and writes it to `csv_path` unless that is null. False after a
// message.
bool bench_report(const struct command *command, const struct table *table, bool as_json,
                  const char *csv_path);

#endif
