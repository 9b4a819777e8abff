#include "util/trace_request.h"

bool trace_request_parse(const char *text, struct trace_request *request) {
    *request = (struct trace_request){.mode = TRACE_OFF, .file = span_of(text)};
    if (request->file.length == 0) {
        return true;
    }
    struct span mode = span_take(&request->file, ":=,");
    bool is_on = false;
    if (span_is(mode, "calls")) {
        request->mode = TRACE_CALLS;
    } else if (span_is(mode, "summary")) {
        request->mode = TRACE_SUMMARY;
    } else if (span_is(mode, "timeline")) {
        request->mode = TRACE_TIMELINE;
    } else if (span_to_boolean(mode, &is_on)) {
        request->mode = is_on ? TRACE_SUMMARY : TRACE_OFF;
    } else {
        return false;
    }
    return true;
}
