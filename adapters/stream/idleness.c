#include "adapters/stream/idleness.h"

#include "util/mutex.h"

// Guards the list, and is held for as long as any device is reserved.
static struct mutex lock;
static struct list all_queues = LIST_INITIALIZER(all_queues);

void idleness_watch(struct backend_queue *queue) {
    SCOPED_LOCK(&lock);
    list_append(&all_queues, &queue->link);
}

void idleness_forget(struct backend_queue *queue) {
    SCOPED_LOCK(&lock);
    list_remove(&queue->link);
}

static bool holds_for_streams(const struct backend_device *device,
                              bool (*holds)(const struct queue_stream *stream)) {
    ASSERT_LOCKED(&lock);
    LIST_FOR_EACH(link, &all_queues) {
        const struct backend_queue *queue = CONTAINER_OF(link, struct backend_queue, link);
        for (uint32_t i = 0; queue->device == device && i < queue->stream_count; i++) {
            if (!holds(&queue->streams[i])) {
                return false;
            }
        }
    }
    return true;
}

bool idleness_is_known(const struct backend_device *device) {
    SCOPED_LOCK(&lock);
    return holds_for_streams(device, stream_is_known_idle);
}

static bool has_other_giver(const struct backend_device *device, const struct backend_queue *own) {
    ASSERT_LOCKED(&lock);
    LIST_FOR_EACH(link, &all_queues) {
        const struct backend_queue *queue = CONTAINER_OF(link, struct backend_queue, link);
        if (queue != own && queue->device == device &&
            (queue->is_submitting || queue->is_starting_batch)) {
            return true;
        }
    }
    return false;
}

bool idleness_reserve(struct backend_device *device, const struct backend_queue *own) {
    mutex_lock(&lock);
    device->is_reserved = true;
    bool is_idle = !has_other_giver(device, own) && holds_for_streams(device, stream_is_idle);
    if (!is_idle) {
        idleness_release(device);
    }
    return is_idle;
}

void idleness_release(struct backend_device *device) {
    device->is_reserved = false;
    mutex_unlock(&lock);
}

void idleness_await_release(atomic_bool *is_giving) {
    idleness_end_giving(is_giving);
    SCOPED_LOCK(&lock);
    *is_giving = true;
}
