#include "adapters/stream/queue_stream.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

ur_result_t stream_settle(struct queue_stream *stream, uint64_t position, int status) {
    // A driver that has shut down runs nothing more, and releases at exit must get past their
    // waits.
    if (status != DRIVER_SHUT_DOWN) {
        TRY(driver_result(stream->device, status, "waiting for work"));
    }
    uint_fast64_t finished = atomic_load_explicit(&stream->finished, memory_order_relaxed);
    while (finished < position &&
           !atomic_compare_exchange_weak(&stream->finished, &finished, position)) {
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t stream_drain(struct queue_stream *stream) {
    uint64_t tail = stream_tail(stream);
    if (stream_has_finished(stream, tail) && !stream->is_seen) {
        return UR_RESULT_SUCCESS;
    }
    // Only the default stream, which a client's may be, depends on which device is current.
    int status = stream->handle == NULL || stream->is_seen ? device_activate(stream->device)
                                                           : device_check(stream->device);
    if (status == DRIVER_SUCCESS) {
        status = driver.stream_synchronize(stream->handle);
    }
    return stream_settle(stream, tail, status);
}

bool stream_runs_work(struct driver_stream *stream) {
    int capture = DRIVER_NOT_CAPTURING;
    return driver.capture_status(stream, &capture) == DRIVER_SUCCESS &&
           capture == DRIVER_NOT_CAPTURING;
}

bool stream_is_idle(const struct queue_stream *stream) {
    return stream_is_known_idle(stream) ||
           (stream->blocked_calls == 0 && stream_runs_work(stream->handle) &&
            driver.stream_query(stream->handle) == DRIVER_SUCCESS);
}

ur_result_t stream_make_grid_barrier(struct queue_stream *stream) {
    const char *action = "making a grid barrier";
    void *barrier = NULL;
    TRY(driver_result(stream->device, driver.allocate_device(&barrier, YOKE_GRID_BARRIER_BYTES),
                      action));
    int status = driver.set_8(barrier, 0, YOKE_GRID_BARRIER_BYTES, stream->handle);
    if (status == DRIVER_SUCCESS) {
        stream->grid_barrier = barrier;
    } else {
        driver.free_device(barrier);
    }
    return driver_result(stream->device, status, action);
}

void stream_deinit(struct queue_stream *stream) {
    if (stream->grid_barrier != NULL) {
        driver.free_device(stream->grid_barrier);
    }
    if (stream->fence != NULL) {
        driver.event_destroy(stream->fence);
    }
    if (stream->handle != NULL && !stream->is_borrowed) {
        driver.stream_destroy(stream->handle);
    }
}
