// Making and ending streams, and the order between them.
#include "spaces/stream.h"

#include "spaces/place.h"

#include <stdlib.h>

static struct mutex lock;

static bool is_places_own(const yoke_stream_t *stream) {
    return stream == &stream->place->stream;
}

static yoke_status_t fail_destroyed(void) {
    return fail(UR_RESULT_ERROR_INVALID_QUEUE, "the stream has been destroyed");
}

static bool try_hold(yoke_stream_t *stream) {
    SCOPED_LOCK(&lock);
    bool is_held = stream->holds > 0;
    stream->holds += is_held;
    return is_held;
}

yoke_status_t stream_hold(yoke_stream_t *stream) {
    if (is_places_own(stream)) {
        return place_hold(stream->place) ? YOKE_OK : place_fail_closed(stream->place);
    }
    return try_hold(stream) ? YOKE_OK : fail_destroyed();
}

void stream_deinit(yoke_stream_t *stream) {
    urQueueFinish(stream->queue);
    scratch_free_all(stream);
    urQueueRelease(stream->queue);
}

static yoke_stream_t *take_room(yoke_place_t *place) {
    SCOPED_LOCK(&lock);
    yoke_stream_t *stream = place->stream.next;
    while (stream && stream->is_taken) {
        stream = stream->next;
    }
    if (!stream && (stream = calloc(1, sizeof *stream))) {
        stream->place = place;
        stream->next = place->stream.next;
        place->stream.next = stream;
    }
    if (stream) {
        stream->is_taken = true;
        place->other_streams++;
    }
    return stream;
}

static void give_room_back(yoke_stream_t *stream) {
    SCOPED_LOCK(&lock);
    stream->is_taken = false;
    stream->place->other_streams--;
}

void stream_drop(yoke_stream_t *stream) {
    if (!is_places_own(stream)) {
        mutex_lock(&lock);
        bool is_last = --stream->holds == 0;
        mutex_unlock(&lock);
        if (!is_last) {
            return;
        }
        stream_deinit(stream);
        give_room_back(stream);
    }
    place_drop(stream->place);
}

yoke_status_t stream_wait(yoke_stream_t *stream) {
    return stream->place->is_started
               ? place_status(stream->place, urQueueFinish(stream->queue), "waiting for the device")
               : YOKE_OK;
}

yoke_status_t stream_wait_for_all(yoke_place_t *place) {
    yoke_status_t status = stream_wait(&place->stream);
    for (yoke_stream_t *stream = place->stream.next; stream; stream = stream->next) {
        if (try_hold(stream)) {
            yoke_status_t waited = stream_wait(stream);
            status = waited != YOKE_OK ? waited : status;
            stream_drop(stream);
        }
    }
    return status;
}

static yoke_status_t follow(const yoke_stream_t *stream, yoke_stream_t *other) {
    if (stream->place != other->place) {
        return stream_wait(other);
    }
    if (stream == other) {
        return YOKE_OK;
    }
    const char *action = "ordering two streams";
    ur_event_handle_t so_far;
    TRY(place_status(stream->place, urEnqueueEventsWait(other->queue, 0, NULL, &so_far), action));
    yoke_status_t status =
        place_status(stream->place, urEnqueueEventsWait(stream->queue, 1, &so_far, NULL), action);
    urEventRelease(so_far);
    return status;
}

yoke_status_t yoke_stream_follow(yoke_stream_t *other) {
    TRY(other ? stream_hold(other) : fail_null("the stream"));
    yoke_status_t status = follow(yoke_stream_here(), other);
    stream_drop(other);
    return status;
}

yoke_stream_t *yoke_stream_create(void) {
    yoke_place_t *place = yoke_here();
    if (place_start(place) != YOKE_OK) {
        return NULL;
    }
    yoke_stream_t *stream = take_room(place);
    if (!stream) {
        (void)fail_out_of_memory();
        return NULL;
    }
    if (place_create_queue(place, &stream->queue) != YOKE_OK) {
        give_room_back(stream);
        return NULL;
    }
    place_hold(place);
    mutex_lock(&lock);
    stream->is_open = true;
    stream->holds = 1;
    mutex_unlock(&lock);
    // Memory may still be waiting to be zeroed there.
    if (follow(stream, &place->stream) != YOKE_OK) {
        yoke_stream_destroy(stream);
        return NULL;
    }
    return stream;
}

yoke_status_t yoke_stream_destroy(yoke_stream_t *stream) {
    if (!stream) {
        return YOKE_OK;
    }
    if (is_places_own(stream)) {
        return fail(UR_RESULT_ERROR_INVALID_QUEUE, "a place's own stream ends with the place");
    }
    mutex_lock(&lock);
    bool is_open = stream->is_open;
    stream->is_open = false;
    mutex_unlock(&lock);
    if (!is_open) {
        return fail_destroyed();
    }
    yoke_status_t status = stream_wait(stream);
    stream_drop(stream);
    return status;
}
