#include "adapters/stream/order.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

static const char action[] = "ordering work";

static bool already_follows(const struct backend_queue *queue, const struct queue_stream *stream,
                            const struct queue_stream *other, uint64_t position) {
    return other == stream || stream_has_finished(other, position) ||
           (queue_owns(queue, other) && stream->follows[other - queue->streams] >= position);
}

// `event` marks `position` on `other`.
static ur_result_t follow(const struct backend_queue *queue, struct queue_stream *stream,
                          const struct queue_stream *other, uint64_t position,
                          struct driver_event *event) {
    if (already_follows(queue, stream, other, position)) {
        return UR_RESULT_SUCCESS;
    }
    if (other->device != stream->device) {
        TRY(driver_result(other->device, device_check(other->device), action));
    }
    // A capture cannot wait for work outside it, as all is that a lent stream's siblings have.
    bool waits_on_host =
        stream == queue->exposed && queue_owns(queue, other) && !stream_runs_work(stream->handle);
    TRY(driver_result(queue->device,
                      waits_on_host ? driver.event_synchronize(event)
                                    : driver.stream_wait(stream->handle, event, 0),
                      action));
    if (queue_owns(queue, other)) {
        stream->follows[other - queue->streams] = position;
    }
    return UR_RESULT_SUCCESS;
}

// Records an event that is made on first use.
static ur_result_t mark(struct queue_stream *stream, struct driver_event **event) {
    if (*event == NULL) {
        struct driver_event *created = NULL;
        TRY(driver_result(stream->device, driver.event_create(&created, DRIVER_EVENT_UNTIMED),
                          action));
        *event = created;
    }
    return driver_result(stream->device, driver.event_record(*event, stream->handle), action);
}

static ur_result_t follow_all(struct backend_queue *queue, struct queue_stream *stream) {
    for (struct queue_stream *other = queue->streams; other < queue->streams + queue->stream_count;
         other++) {
        uint64_t tail = stream_tail(other);
        // Once one stream is the client's for good, it has followed all that the others were lent
        // for.
        if (other->is_seen && other != stream && !queue->is_joined) {
            tail = stream_advance(other, 1);
        }
        if (!already_follows(queue, stream, other, tail)) {
            TRY(mark(other, &other->fence));
            TRY(follow(queue, stream, other, tail, other->fence));
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t order_wait(struct backend_queue *queue, struct queue_stream *stream,
                       const struct submission *submission) {
    if (submission->after_all) {
        TRY(follow_all(queue, stream));
    }
    // From the back: the later of two events on one stream is mostly listed later, and implies the
    // other.
    for (uint32_t i = submission->wait_count; i-- > 0;) {
        const struct backend_event *wait = submission->waits[i];
        TRY(follow(queue, stream, wait->stream, wait->position, wait->end));
    }
    if (queue->barrier_stream != NULL) {
        TRY(follow(queue, stream, queue->barrier_stream, queue->barrier_position, queue->barrier));
    }
    return UR_RESULT_SUCCESS;
}

// The stream has waited for the previous barrier, so the new one can take its place.
ur_result_t order_set_barrier(struct backend_queue *queue, struct queue_stream *stream) {
    TRY(mark(stream, &queue->barrier));
    queue->barrier_stream = stream;
    queue->barrier_position = stream_tail(stream) + 1;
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
ur_result_t order_protect_source(struct queue_stream *stream, const struct copy *copy) {
    ur_usm_type_t from = classify(&copy->from).type;
    if (from != UR_USM_TYPE_HOST && from != UR_USM_TYPE_SHARED) {
        return UR_RESULT_SUCCESS;
    }
    struct memory_block to = classify(&copy->to);
    bool is_on_device = to.type == UR_USM_TYPE_SHARED ||
                        (to.type == UR_USM_TYPE_DEVICE && to.device == stream->device);
    return is_on_device && copy->to.pointer != copy->from.pointer
               ? driver_result(stream->device, driver.set_8(copy->to.pointer, 0, 1, stream->handle),
                               action)
               : UR_RESULT_SUCCESS;
}
