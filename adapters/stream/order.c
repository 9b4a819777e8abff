#include "adapters/stream/order.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

static const char action[] = "ordering work";

static bool is_own(const struct backend_queue *queue, const struct track *track) {
    return (uintptr_t)track - (uintptr_t)queue->tracks < sizeof queue->tracks;
}

// A track that ends in something that the submission must follow anyway delays it by nothing, and
// saves a stream wait.
static struct track *track_to_continue(const struct backend_queue *queue,
                                       const struct submission *submission) {
    for (uint32_t i = submission->wait_count; i-- > 0;) {
        const struct backend_event *wait = submission->waits[i];
        if (is_own(queue, wait->track) && track_tail(wait->track) == wait->position) {
            return wait->track;
        }
    }
    if (submission->after_all) {
        return queue->last_track;
    }
    if (queue->barrier_track != NULL &&
        track_tail(queue->barrier_track) == queue->barrier_position) {
        return queue->barrier_track;
    }
    return NULL;
}

static struct track *idle_track(struct backend_queue *queue) {
    for (struct track *track = queue->tracks; track < queue->tracks + queue->track_count; track++) {
        if (track_has_finished(track, track_tail(track))) {
            return track;
        }
    }
    return NULL;
}

ur_result_t order_choose_track(struct backend_queue *queue, const struct submission *submission,
                               struct track **chosen) {
    struct track *track = queue->is_exposed ? queue->tracks : track_to_continue(queue, submission);
    if (track == NULL) {
        track = idle_track(queue);
    }
    if (track == NULL && queue->track_count < queue->track_limit) {
        TRY(queue_add_track(queue));
        track = &queue->tracks[queue->track_count - 1];
    }
    if (track == NULL) {
        // Never the track just used, so that two neighbours always overlap.
        do {
            track = &queue->tracks[queue->turn++ % MAX_TRACKS];
        } while (track == queue->last_track);
    }
    queue->last_track = track;
    *chosen = track;
    return UR_RESULT_SUCCESS;
}

static bool already_follows(const struct backend_queue *queue, const struct track *track,
                            const struct track *other, uint64_t position) {
    return other == track || track_has_finished(other, position) ||
           (is_own(queue, other) && track->follows[other - queue->tracks] >= position);
}

// `event` marks `position` on `other`.
static ur_result_t follow(const struct backend_queue *queue, struct track *track,
                          const struct track *other, uint64_t position,
                          struct driver_event *event) {
    if (already_follows(queue, track, other, position)) {
        return UR_RESULT_SUCCESS;
    }
    if (other->device != track->device) {
        TRY(driver_result(other->device, device_check(other->device), action));
    }
    TRY(driver_result(queue->device, driver.stream_wait(track->stream, event, 0), action));
    if (is_own(queue, other)) {
        track->follows[other - queue->tracks] = position;
    }
    return UR_RESULT_SUCCESS;
}

// Records an event that is made on first use.
static ur_result_t mark(struct track *track, struct driver_event **event) {
    if (*event == NULL) {
        struct driver_event *created = NULL;
        TRY(driver_result(track->device, driver.event_create(&created, DRIVER_EVENT_UNTIMED),
                          action));
        *event = created;
    }
    return driver_result(track->device, driver.event_record(*event, track->stream), action);
}

static ur_result_t follow_all(struct backend_queue *queue, struct track *track) {
    for (struct track *other = queue->tracks; other < queue->tracks + queue->track_count; other++) {
        uint64_t tail = track_tail(other);
        if (!already_follows(queue, track, other, tail)) {
            TRY(mark(other, &other->fence));
            TRY(follow(queue, track, other, tail, other->fence));
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t order_wait(struct backend_queue *queue, struct track *track,
                       const struct submission *submission) {
    if (submission->after_all) {
        TRY(follow_all(queue, track));
    }
    // From the back: the later of two events on one track is mostly listed later, and implies the
    // other.
    for (uint32_t i = submission->wait_count; i-- > 0;) {
        const struct backend_event *wait = submission->waits[i];
        TRY(follow(queue, track, wait->track, wait->position, wait->end));
    }
    if (queue->barrier_track != NULL) {
        TRY(follow(queue, track, queue->barrier_track, queue->barrier_position, queue->barrier));
    }
    return UR_RESULT_SUCCESS;
}

// The track has waited for the previous barrier, so the new one can take its place.
ur_result_t order_set_barrier(struct backend_queue *queue, struct track *track) {
    TRY(mark(track, &queue->barrier));
    queue->barrier_track = track;
    queue->barrier_position = track_tail(track) + 1;
    return UR_RESULT_SUCCESS;
}

// Memory that core does not know may be another library's.
static struct memory_block classify(const struct operand *operand) {
    struct memory_block block = {.type = operand->type, .device = operand->device};
    if (block.type == UR_USM_TYPE_UNKNOWN) {
        (void)binding_classify(operand->pointer, &block);
    }
    return block;
}

// On a stream with no work of its own, CUDA reads a small pinned source during the call, before the
// default stream's work has written it. A marker does not count as work. Setting a byte that the
// copy will overwrite does, and waits for the default stream.
ur_result_t order_protect_source(struct track *track, const struct copy *copy) {
    ur_usm_type_t from = classify(&copy->from).type;
    if (from != UR_USM_TYPE_HOST && from != UR_USM_TYPE_SHARED) {
        return UR_RESULT_SUCCESS;
    }
    struct memory_block to = classify(&copy->to);
    bool is_on_device = to.type == UR_USM_TYPE_SHARED ||
                        (to.type == UR_USM_TYPE_DEVICE && to.device == track->device);
    return is_on_device && copy->to.pointer != copy->from.pointer
               ? driver_result(track->device, driver.set_8(copy->to.pointer, 0, 1, track->stream),
                               action)
               : UR_RESULT_SUCCESS;
}
