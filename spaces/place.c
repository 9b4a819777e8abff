// Opening and closing places.
#include "spaces/place.h"

#include "spaces/kernel.h"

#include <stdlib.h>

static struct mutex lock;
static yoke_place_t host = {.stream.place = &host};

static yoke_status_t ask(const yoke_place_t *place, ur_device_info_t query, void *answer,
                         size_t size) {
    return place_status(place, urDeviceGetInfo(place->info.device, query, size, answer, NULL),
                        "querying the device");
}

static yoke_status_t describe(yoke_place_t *place) {
    struct device_limits *limits = &place->limits;
    yoke_place_info_t *info = &place->info;
    ur_device_usm_access_capability_flags_t pinned;
    ur_device_usm_access_capability_flags_t system;
    TRY(ask(place, UR_DEVICE_INFO_NAME, place->name, sizeof place->name));
    TRY(ask(place, UR_DEVICE_INFO_MAX_COMPUTE_UNITS, &info->compute_units, sizeof(uint32_t)));
    TRY(ask(place, UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES, limits->group_sizes, sizeof(size_t[3])));
    TRY(ask(place, UR_DEVICE_INFO_MAX_WORK_GROUPS_3D, limits->group_counts, sizeof(size_t[3])));
    TRY(ask(place, UR_DEVICE_INFO_LOCAL_MEM_SIZE, &limits->local_bytes, sizeof(uint64_t)));
    TRY(ask(place, UR_DEVICE_INFO_USM_HOST_SUPPORT, &pinned, sizeof pinned));
    TRY(ask(place, UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT, &system, sizeof system));
    limits->has_pinned_memory = pinned != 0;
    limits->touches_system_memory = system != 0;
    return yoke_unified_memory(info->device, &info->unified_memory);
}

yoke_status_t place_create_queue(const yoke_place_t *place, ur_queue_handle_t *queue) {
    TRY(place_status(place, urQueueCreate(place->info.context, place->info.device, NULL, queue),
                     "creating a queue"));
    keep_until_exit(*queue);
    return YOKE_OK;
}

static yoke_status_t start(yoke_place_t *place) {
    ASSERT_LOCKED(&lock);
    yoke_place_info_t *info = &place->info;
    *info = (yoke_place_info_t){
        .name = place->name,
        .selector = place->device->selector,
        .adapter = place->device->adapter,
        .device = place->device->handle,
    };
    TRY(describe(place));
    TRY(place_status(place, urContextCreate(1, &info->device, NULL, &info->context),
                     "creating a context"));
    yoke_status_t status = place_create_queue(place, &info->queue);
    if (status != YOKE_OK) {
        urContextRelease(info->context);
    } else {
        keep_until_exit(info->context);
    }
    place->stream.queue = info->queue;
    place->loop_group_size = 0;
    place->is_started = status == YOKE_OK;
    return status;
}

static void stop(yoke_place_t *place) {
    ASSERT_LOCKED(&lock);
    place->is_started = false;
    stream_deinit(&place->stream);
    kernel_release_all(place);
    urContextRelease(place->info.context);
}

static yoke_place_t *find_or_add(const struct listed_device *device) {
    ASSERT_LOCKED(&lock);
    if (device->backend == UR_BACKEND_NATIVE_CPU) {
        return &host;
    }
    for (yoke_place_t *place = host.next; place; place = place->next) {
        if (place->device == device) {
            return place;
        }
    }
    yoke_place_t *place = calloc(1, sizeof *place);
    if (place) {
        place->device = device;
        place->stream.place = place;
        place->next = host.next;
        host.next = place;
    }
    return place;
}

yoke_place_t *yoke_open(const char *selector) {
    const struct listed_device *device;
    if (choose_device(selector, &device) != YOKE_OK) {
        return NULL;
    }
    SCOPED_LOCK(&lock);
    yoke_place_t *place = find_or_add(device);
    yoke_status_t status = place ? YOKE_OK : fail_out_of_memory();
    if (place && !place->is_started) {
        place->device = device;
        status = start(place);
    }
    if (status == YOKE_OK) {
        place->opens++;
        place->holds++;
    }
    return status == YOKE_OK ? place : NULL;
}

yoke_status_t place_fail_closed(const yoke_place_t *place) {
    return fail(UR_RESULT_ERROR_INVALID_DEVICE, "%s has been closed", place->device->selector);
}

yoke_status_t yoke_close(yoke_place_t *place) {
    if (!place || place == &host) {
        return YOKE_OK;
    }
    mutex_lock(&lock);
    bool is_open = place->opens > 0;
    place->opens -= is_open;
    mutex_unlock(&lock);
    if (!is_open) {
        return place_fail_closed(place);
    }
    yoke_status_t status = stream_wait_for_all(place);
    place_drop(place);
    return status;
}

yoke_status_t place_start(yoke_place_t *place) {
    if (place->is_started) {
        return YOKE_OK;
    }
    if (place != &host) {
        return place_fail_closed(place);
    }
    return yoke_open("host") ? YOKE_OK
                             : fail(yoke_error_status(),
                                    "the host runs code through its adapter: %s", yoke_error());
}

bool place_hold(yoke_place_t *place) {
    if (place == &host) {
        return true;
    }
    SCOPED_LOCK(&lock);
    bool is_held = place->holds > 0;
    place->holds += is_held;
    return is_held;
}

void place_drop(yoke_place_t *place) {
    if (place == &host) {
        return;
    }
    SCOPED_LOCK(&lock);
    if (--place->holds == 0) {
        stop(place);
    }
}

yoke_place_t *yoke_host(void) {
    return &host;
}

const yoke_place_info_t *yoke_place_info(yoke_place_t *place) {
    return (place ? place_start(place) : fail_null("the place")) == YOKE_OK ? &place->info : NULL;
}
