#include "adapters/stream/queue_stream.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

ur_result_t track_settle(struct track *track, uint64_t position, int status) {
    // A driver that has shut down runs nothing more, and releases at exit must get past their
    // waits.
    if (status != DRIVER_SHUT_DOWN) {
        TRY(driver_result(track->device, status, "waiting for work"));
    }
    uint_fast64_t finished = atomic_load_explicit(&track->finished, memory_order_relaxed);
    while (finished < position &&
           !atomic_compare_exchange_weak(&track->finished, &finished, position)) {
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t track_drain(struct track *track) {
    uint64_t tail = track_tail(track);
    if (track_has_finished(track, tail)) {
        return UR_RESULT_SUCCESS;
    }
    // Only the default stream depends on which device is current.
    int status =
        track->stream == NULL ? device_activate(track->device) : device_check(track->device);
    if (status == DRIVER_SUCCESS) {
        status = driver.stream_synchronize(track->stream);
    }
    return track_settle(track, tail, status);
}

ur_result_t track_make_grid_barrier(struct track *track) {
    const char *action = "making a grid barrier";
    void *barrier = NULL;
    TRY(driver_result(track->device, driver.allocate_device(&barrier, YOKE_GRID_BARRIER_BYTES),
                      action));
    int status = driver.set_8(barrier, 0, YOKE_GRID_BARRIER_BYTES, track->stream);
    if (status == DRIVER_SUCCESS) {
        track->grid_barrier = barrier;
    } else {
        driver.free_device(barrier);
    }
    return driver_result(track->device, status, action);
}

void track_finish(struct track *track) {
    if (track->grid_barrier != NULL) {
        driver.free_device(track->grid_barrier);
    }
    if (track->fence != NULL) {
        driver.event_destroy(track->fence);
    }
    if (track->stream != NULL && !track->is_borrowed) {
        driver.stream_destroy(track->stream);
    }
}
