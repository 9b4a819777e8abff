// Where the commands of one call go, and in what order. So each enqueue function is written once,
// for queues, command buffers and captures. One thread uses a target.
#ifndef YOKE_CORE_COMMANDS_TARGET_H
#define YOKE_CORE_COMMANDS_TARGET_H

#include "adapters/backend/images.h"
#include "adapters/core/commands/capture.h"
#include "adapters/core/storage/buffer.h"

enum target_capture {
    TARGET_NOT_CAPTURED,
    TARGET_MAY_BE_CAPTURED, // Some capture is open, and target_find_capture has yet to look.
    TARGET_CAPTURED,        // It has a queue, and until its one submission a node's recording.
};

struct target {
    ur_context_handle_t context;
    ur_device_handle_t device;
    uint32_t member;
    // With neither of these two, the commands run at once, apart from all queues.
    ur_queue_handle_t queue;
    struct recording *recording;
    struct order order;
    enum target_capture capture;
    bool is_untouched;        // For the order to point to.
    struct replica_uses uses; // What the submission has to claim.
};

// Member by member, because gcc zeroes a literal of this size with a slow string instruction.
static inline struct target target_on_queue(ur_queue_handle_t queue, struct order order) {
    struct target target;
    target.context = queue->context;
    target.device = queue->device;
    target.member = queue->member;
    target.queue = queue;
    target.recording = NULL;
    target.order = order;
    target.capture = captures_are_open() ? TARGET_MAY_BE_CAPTURED : TARGET_NOT_CAPTURED;
    target.is_untouched = false;
    target.uses = (struct replica_uses){0};
    return target;
}

// Comes first in an enqueue, so that one which cannot be captured is refused before it has done
// anything.
static inline ur_result_t target_find_capture(struct target *target) {
    if (UNLIKELY(target->capture == TARGET_MAY_BE_CAPTURED)) {
        TRY(capture_start_node(target->queue, &target->order, &target->recording));
        target->capture = target->recording ? TARGET_CAPTURED : TARGET_NOT_CAPTURED;
    }
    return UR_RESULT_SUCCESS;
}

// For a target that may have used buffers or images, or found a capture. Passes `result` on.
static inline ur_result_t target_deinit(struct target *target, ur_result_t result) {
    if (UNLIKELY(target->recording) && target->capture == TARGET_CAPTURED) {
        capture_discard_node(target->queue, target->recording);
    }
    if (UNLIKELY(target->uses.items)) {
        ARRAY_DEINIT(&target->uses);
    }
    return result;
}

// The part of a buffer that a command uses.
struct buffer_access {
    size_t offset;
    size_t extent;
    bool writes;
};

// Checks the access, and points `operand` at its first byte on the target's device.
ur_result_t target_use_buffer(struct target *target, ur_mem_handle_t buffer,
                              struct buffer_access access, struct operand *operand);
// Gives the image on the target's device.
ur_result_t target_use_image(struct target *target, ur_mem_handle_t image, bool writes,
                             struct backend_image **placed);

// Runs the commands one after another, or records them. With none, it is a marker.
ur_result_t target_submit(struct target *target, const struct command *commands, size_t count);
// The same for launches, in the caller's frame; see util/folding.h.
ur_result_t target_submit_folded(struct target *target, const struct command *commands,
                                 size_t count);
ur_result_t target_submit_copy(struct target *target, const struct copy *copy);

#endif
