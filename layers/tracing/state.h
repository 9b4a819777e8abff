// What the parts of the layer share. Only the layer's start and end change it.
#ifndef YOKE_LAYERS_TRACING_STATE_H
#define YOKE_LAYERS_TRACING_STATE_H

#include "util/trace_request.h"

#include "ur_superset.h"
#include <stdatomic.h>

// Of the files of all three modes.
#define TRACE_FORMAT_VERSION 1

struct tracing {
    const struct api_table *next;
    _Atomic enum trace_mode mode;
    bool logs_lines;
    bool notifies_xpti;
    uint64_t origin; // The clock_now() that traces count from.
};

extern struct tracing tracing;

#endif
