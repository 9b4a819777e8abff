#include "util/trace_request.h"

#include <string.h>

static enum trace_mode mode_named(struct span word) {
    return span_is(word, "calls")      ? TRACE_CALLS
           : span_is(word, "summary")  ? TRACE_SUMMARY
           : span_is(word, "timeline") ? TRACE_TIMELINE
                                       : TRACE_OFF;
}

bool trace_request_parse(const char *text, struct trace_request *request) {
    *request = (struct trace_request){.mode = TRACE_OFF, .file = span_of(text)};
    if (request->file.length == 0) {
        return true;
    }
    struct span mode = span_take(&request->file, ":=,");
    struct span rest = request->file;
    // That is a list of modes, and no file's name.
    if (text[strcspn(text, ":=,")] == ',' && mode_named(span_take(&rest, ":=,")) != TRACE_OFF) {
        return false;
    }
    bool is_on = false;
    bool is_switch = span_to_boolean(mode, &is_on);
    request->mode = is_on ? TRACE_SUMMARY : mode_named(mode);
    return is_switch || request->mode != TRACE_OFF;
}
