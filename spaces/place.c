// Opening and closing places, and each thread's stack of them.
#include "spaces/place.h"

#include "spaces/kernel.h"
#include "spaces/reduction.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 64
};

static struct mutex lock;
static yoke_place_t host;

static _Thread_local struct {
    size_t depth;
    yoke_place_t *places[MAX_DEPTH];
} entered;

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
    yoke_status_t status = place_status(
        place, urQueueCreate(info->context, info->device, NULL, &info->queue), "creating a queue");
    if (status != YOKE_OK) {
        urContextRelease(info->context);
    } else {
        keep_until_exit(info->context);
        keep_until_exit(info->queue);
    }
    place->loop_group_size = 0;
    place->is_started = status == YOKE_OK;
    return status;
}

static void stop(yoke_place_t *place) {
    ASSERT_LOCKED(&lock);
    place->is_started = false;
    urQueueFinish(place->info.queue);
    reduction_free_partials(place);
    kernel_release_all(place);
    urQueueRelease(place->info.queue);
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

static yoke_status_t fail_closed(const yoke_place_t *place) {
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
        return fail_closed(place);
    }
    yoke_status_t status = place_wait(place);
    place_drop(place);
    return status;
}

yoke_status_t place_start(yoke_place_t *place) {
    if (place->is_started) {
        return YOKE_OK;
    }
    if (place != &host) {
        return fail_closed(place);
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

yoke_status_t place_wait(yoke_place_t *place) {
    return place->is_started
               ? place_status(place, urQueueFinish(place->info.queue), "waiting for the device")
               : YOKE_OK;
}

yoke_place_t *yoke_host(void) {
    return &host;
}

yoke_place_t *yoke_here(void) {
    return entered.depth > 0 ? entered.places[entered.depth - 1] : &host;
}

yoke_status_t yoke_enter(yoke_place_t *place) {
    if (!place) {
        return yoke_error_status() != YOKE_OK ? yoke_error_status() : fail_null("the place");
    }
    if (entered.depth == MAX_DEPTH) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "the thread has entered %d places and left none of them", MAX_DEPTH);
    }
    if (!place_hold(place)) {
        return fail_closed(place);
    }
    entered.places[entered.depth++] = place;
    return YOKE_OK;
}

yoke_status_t yoke_leave(void) {
    if (entered.depth == 0) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the thread has entered no place to leave");
    }
    place_drop(entered.places[--entered.depth]);
    return YOKE_OK;
}

yoke_status_t yoke_wait(void) {
    return place_wait(yoke_here());
}

const yoke_place_info_t *yoke_place_info(yoke_place_t *place) {
    return (place ? place_start(place) : fail_null("the place")) == YOKE_OK ? &place->info : NULL;
}
