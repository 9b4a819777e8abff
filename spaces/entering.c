// Each thread's stack of the places and streams that it has entered.
#include "spaces/place.h"

enum {
    MAX_DEPTH = 64
};

static _Thread_local struct {
    size_t depth;
    yoke_stream_t *streams[MAX_DEPTH];
} entered;

yoke_stream_t *yoke_stream_here(void) {
    return entered.depth > 0 ? entered.streams[entered.depth - 1] : &yoke_host()->stream;
}

yoke_place_t *yoke_here(void) {
    return yoke_stream_here()->place;
}

// A null is most likely the result of the thread's last failure.
static yoke_status_t enter(yoke_stream_t *stream, const char *what) {
    if (!stream) {
        return yoke_error_status() != YOKE_OK ? yoke_error_status() : fail_null(what);
    }
    if (entered.depth == MAX_DEPTH) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "the thread has entered %d places and left none of them", MAX_DEPTH);
    }
    TRY(stream_hold(stream));
    entered.streams[entered.depth++] = stream;
    return YOKE_OK;
}

yoke_status_t yoke_enter(yoke_place_t *place) {
    return enter(place ? &place->stream : NULL, "the place");
}

yoke_status_t yoke_stream_enter(yoke_stream_t *stream) {
    return enter(stream, "the stream");
}

yoke_status_t yoke_leave(void) {
    if (entered.depth == 0) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the thread has entered no place to leave");
    }
    stream_drop(entered.streams[--entered.depth]);
    return YOKE_OK;
}

yoke_status_t yoke_wait(void) {
    return stream_wait(yoke_stream_here());
}
