#include "adapters/core/schedule/queue.h"

#include "adapters/core/schedule/event.h"
#include "adapters/core/schedule/retire.h"
#include "util/clock.h"

static struct object_allocator queue_allocator = OBJECT_ALLOCATOR_OF(struct ur_queue_handle_t_);

ur_result_t queue_create(ur_context_handle_t context, ur_device_handle_t device,
                         ur_queue_flags_t flags, ur_queue_handle_t *handle) {
    if (flags & (UR_QUEUE_FLAG_ON_DEVICE | UR_QUEUE_FLAG_ON_DEVICE_DEFAULT)) {
        return fail(UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES, "%s has no device-side queues",
                    device->facts.name);
    }
    uint32_t member;
    struct lane *lane;
    TRY(context_find_member(context, device, &member));
    TRY(lane_create(context->backend, device->facts.device, flags, &lane));
    ur_queue_handle_t queue = object_create(&queue_allocator, HANDLE_QUEUE);
    if (!queue) {
        lane_destroy(lane);
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    queue->context = context;
    queue->device = device;
    queue->member = member;
    queue->flags = flags;
    queue->lane = lane;
    lane->device = device;
    allocator_init_private(&queue->events, &event_allocator);
    retire_adopt_lane(context, lane);
    context->members[member].in_use = true;
    *handle = queue;
    return UR_RESULT_SUCCESS;
}

void queue_destroy(ur_queue_handle_t queue) {
    ur_context_handle_t context = queue->context;
    INVARIANT(object_references(&queue->object) == 0);
    retire_abandon_lane(context, queue->lane);
    allocator_deinit_private(&queue->events);
    object_destroy(&queue_allocator, &queue->object);
    context_drop(context);
}

static void queue_drop(ur_queue_handle_t queue) {
    if (object_drop(&queue->object) && allocator_close_private(&queue->events)) {
        queue_destroy(queue);
    }
}

ur_result_t core_queue_retain(ur_queue_handle_t queue) {
    return object_retain(&queue->object);
}

ur_result_t core_queue_release(ur_queue_handle_t queue) {
    if (object_release(&queue->object)) {
        if (queue->capture) {
            queue->leave_capture(queue);
        }
        lane_count_unseen(queue->lane, true);
        if (queue->is_borrowed && lane_drain(queue->lane) != UR_RESULT_SUCCESS) {
            retire_leave_to_driver(queue->context, queue->lane);
        }
        queue_drop(queue);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t queue_check_not_captured(ur_queue_handle_t queue, const char *cannot) {
    return queue->capture ? fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                                 "a queue that is being captured in a graph cannot %s", cannot)
                          : UR_RESULT_SUCCESS;
}

ur_result_t queue_finish(ur_queue_handle_t queue) {
    TRY(lane_finish(queue->lane));
    retire_collect(queue->context, RETIRE_KNOWN);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_queue_flush(ur_queue_handle_t queue) {
    backend_queue_flush(queue->lane->backend);
    return UR_RESULT_SUCCESS;
}

// A marker takes the driver a moment to pass even on an idle queue, and a client that has waited
// for each of its events expects "empty" at the first asking.
static ur_result_t reply_is_empty(const struct reply *reply, struct lane *lane) {
    enum {
        PATIENCE_NANOSECONDS = 50000,
        EXPOSED_PATIENCE_NANOSECONDS = 20000000
    };
    uint64_t start = clock_now();
    uint64_t horizon = lane_horizon(lane);
    uint64_t patience = PATIENCE_NANOSECONDS;
    while (!lane_has_ended(lane, horizon) && clock_now() - start < patience) {
        TRY(lane_poll(lane));
        // Only a new marker can vouch for an exposed lane, and a later call would need a newer one.
        // An earlier call may have left one more marker under way.
        if (lane->is_exposed && lane->ended + LANE_UNSEEN_STEP + LANE_UNSEEN_STEP >= horizon) {
            patience = EXPOSED_PATIENCE_NANOSECONDS;
        }
    }
    return reply_number(reply, lane_has_ended(lane, horizon));
}

ur_result_t core_queue_get_info(ur_queue_handle_t queue, ur_queue_info_t query,
                                const struct reply *reply) {
    switch (query) {
    case UR_QUEUE_INFO_CONTEXT:
        return reply_pointer(reply, queue->context);
    case UR_QUEUE_INFO_DEVICE:
        return reply_pointer(reply, queue->device);
    case UR_QUEUE_INFO_FLAGS:
        return reply_number(reply, queue->flags);
    case UR_QUEUE_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&queue->object));
    case UR_QUEUE_INFO_EMPTY:
        return reply_is_empty(reply, queue->lane);
    case UR_QUEUE_INFO_DEVICE_DEFAULT:
    case UR_QUEUE_INFO_SIZE:
        return fail(UR_RESULT_ERROR_INVALID_QUEUE, "only a device-side queue has this property");
    default:
        return reply_unsupported(query);
    }
}
