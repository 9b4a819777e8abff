// The two lines a call of UR_LAYER_TRACING, which UR_LOG_TRACING directs. Thread-safe once started.
#ifndef YOKE_LAYERS_TRACING_LOG_LINES_H
#define YOKE_LAYERS_TRACING_LOG_LINES_H

#include "layers/tracing/call.h"

// Returns whether lines are wanted. The variable decides that if it is set.
bool log_lines_start(bool by_default);
// Whether the tracing layer of oneAPI's loader, when it is on, prints these lines.
bool log_lines_are_oneapis(void);
void log_lines_begin(const struct call *call);
void log_lines_end(const struct call *call);

#endif
