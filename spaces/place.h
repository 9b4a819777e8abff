// A place's state. The struct lives as long as the process, so that a closed place is known as
// closed; the runtime's objects live while it is held.
#ifndef YOKE_SPACES_PLACE_H
#define YOKE_SPACES_PLACE_H

#include "spaces/choice.h"
#include "spaces/error.h"
#include "spaces/stream.h"
#include "util/array.h"
#include "util/mutex.h"

#include <stdatomic.h>
#include <yoke/places.h>

struct device_limits {
    size_t group_sizes[3];
    size_t group_counts[3];
    uint64_t local_bytes;
    bool has_pinned_memory;
    bool touches_system_memory;
};

struct yoke_place {
    yoke_place_t *_Atomic next; // All places are on a list that starts at the host.
    size_t opens;               // These two are guarded by the lock in place.c.
    size_t holds;               // Opens, entries, streams and allocations.

    // Fixed while is_started is set.
    atomic_bool is_started;
    const struct listed_device *device;
    yoke_place_info_t info;
    struct device_limits limits;
    char name[256];

    atomic_size_t loop_group_size;

    struct mutex build_lock;  // Keeps threads from compiling one kernel side by side.
    struct mutex launch_lock; // Guards the table, and a kernel's arguments until its launch.
    struct ARRAY_OF(struct kernel *) kernels; // By a site's slot.

    yoke_stream_t stream;
    atomic_size_t other_streams;
};

// Makes the handles usable. Only the host can be without them while it is held.
yoke_status_t place_start(yoke_place_t *place);

// False when the place is closed.
bool place_hold(yoke_place_t *place);
void place_drop(yoke_place_t *place);

yoke_status_t place_fail_closed(const yoke_place_t *place);

// An in-order queue, which the caller releases.
yoke_status_t place_create_queue(const yoke_place_t *place, ur_queue_handle_t *queue);

static inline yoke_status_t place_status(const yoke_place_t *place, ur_result_t result,
                                         const char *action) {
    return runtime_status(place->info.adapter, result, action);
}

static inline bool place_is_cpu(const yoke_place_t *place) {
    return place->device->type == UR_DEVICE_TYPE_CPU;
}

#endif
