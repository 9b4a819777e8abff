// YOKE_TRACE=summary: totals for each thread, added up into tables at the end. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_SUMMARY_H
#define YOKE_LAYERS_TRACING_SUMMARY_H

#include "layers/tracing/work.h"

// A file gets its heading at once, which marks it as this run's.
void summary_start(bool has_file);
void summary_add_call(const struct call *call);
void summary_add_work(const struct work *work, enum sampling sampling, uint64_t duration);
// Writes the tables, and starts the totals afresh.
void summary_end(uint64_t untimed);

#endif
