#include "test/rigs/intel/mock/sync_object.h"

#include "test/drivers/semaphore_file.h"
#include "test/rigs/intel/mock/registry.h"
#include "util/clock.h"

#include <drm/drm.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct sync_object {
    struct range entry;
    struct semaphore_file *file;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry objects;

static int import(struct drm_syncobj_handle *request) {
    struct semaphore_file *file = semaphore_file_map(request->fd);
    if (!file) {
        return EINVAL;
    }
    struct sync_object *object = machine_require(malloc(sizeof *object));
    object->file = file;
    pthread_mutex_lock(&lock);
    request->handle = registry_add(&objects, &object->entry);
    pthread_mutex_unlock(&lock);
    return 0;
}

static int destroy(const struct drm_syncobj_destroy *request) {
    pthread_mutex_lock(&lock);
    struct sync_object *object = registry_find(&objects, request->handle);
    if (object) {
        registry_remove(&objects, &object->entry);
        semaphore_file_unmap(object->file);
    }
    pthread_mutex_unlock(&lock);
    int error = object ? 0 : EINVAL;
    free(object);
    return error;
}

// The driver names one object at a time.
static struct semaphore_file *find(uint64_t handles, uint32_t count) {
    pthread_mutex_lock(&lock);
    struct sync_object *object = registry_find(&objects, *(const uint32_t *)(uintptr_t)handles);
    pthread_mutex_unlock(&lock);
    if (!object || count != 1) {
        machine_abort("a request names %u sync objects, or one that has gone", count);
    }
    return object->file;
}

static uint64_t point_at(uint64_t points) {
    return *(const uint64_t *)(uintptr_t)points;
}

// The kernel's wait leaves a binary object signalled, and Vulkan resets it when it submits the next
// signal. Here the wait does that.
static int wait(struct semaphore_file *file, uint64_t point, int64_t deadline) {
    while (!semaphore_file_try_wait(file, point)) {
        if ((int64_t)clock_now() >= deadline) {
            return ETIME;
        }
        usleep(100);
    }
    return 0;
}

int sync_object_serve(uint32_t code, void *request) {
    const struct drm_syncobj_array *binary = request;
    const struct drm_syncobj_timeline_array *timeline = request;
    const struct drm_syncobj_wait *binary_wait = request;
    const struct drm_syncobj_timeline_wait *timeline_wait = request;
    switch (code) {
    case DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE:
        return import(request);
    case DRM_IOCTL_SYNCOBJ_DESTROY:
        return destroy(request);
    case DRM_IOCTL_SYNCOBJ_SIGNAL:
    case DRM_IOCTL_SYNCOBJ_RESET:
        find(binary->handles, binary->count_handles)->value = code == DRM_IOCTL_SYNCOBJ_SIGNAL;
        return 0;
    case DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL:
        find(timeline->handles, timeline->count_handles)->value = point_at(timeline->points);
        return 0;
    case DRM_IOCTL_SYNCOBJ_WAIT:
        return wait(find(binary_wait->handles, binary_wait->count_handles), 1,
                    binary_wait->timeout_nsec);
    case DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT:
        return wait(find(timeline_wait->handles, timeline_wait->count_handles),
                    point_at(timeline_wait->points), timeline_wait->timeout_nsec);
    default:
        return EINVAL;
    }
}
