// The MODE[:FILE] of YOKE_TRACE and of `yoke run --trace`. Thread-safe.
#ifndef YOKE_UTIL_TRACE_REQUEST_H
#define YOKE_UTIL_TRACE_REQUEST_H

#include "util/span.h"

#define TRACE_REQUEST_FORMS "one of calls, summary or timeline, with :FILE after it to name a file"

enum trace_mode {
    TRACE_OFF,
    TRACE_CALLS,
    TRACE_SUMMARY,
    TRACE_TIMELINE
};

struct trace_request {
    enum trace_mode mode;
    struct span file; // Points into the parsed text. Empty when none was named.
};

// Case does not matter, and a plain "on" or "1" is the summary. False for an unknown mode, or
// several.
bool trace_request_parse(const char *text, struct trace_request *request);

#endif
