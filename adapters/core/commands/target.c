#include "adapters/core/commands/target.h"

#include "adapters/core/memory/cache_aging.h"
#include "adapters/core/memory/copy.h"
#include "adapters/core/storage/image.h"
#include "util/numbers.h"

ur_result_t target_use_buffer(struct target *target, ur_mem_handle_t buffer,
                              struct buffer_access access, struct operand *operand) {
    TRY(buffer_check(buffer));
    if (buffer->context != target->context) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the buffer and the queue belong to different contexts");
    }
    if (!range_fits(access.offset, access.extent, buffer->size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "%zu bytes at offset %zu pass the end of the buffer's %zu", access.extent,
                    access.offset, buffer->size);
    }
    if (target->recording) {
        TRY(recording_add_buffer(target->recording, buffer));
    }
    TRY(buffer_store_locate(buffer->store, target->member, operand));
    size_t start = buffer->origin + access.offset;
    operand->pointer = (char *)operand->pointer + start;
    struct span span = {start, start + access.extent};
    return replica_uses_add(target->recording ? &target->recording->uses : &target->uses,
                            buffer_store_use(buffer->store, span, access.writes));
}

ur_result_t target_use_image(struct target *target, ur_mem_handle_t image, bool writes,
                             struct backend_image **placed) {
    if (target->recording) {
        return target->capture == TARGET_CAPTURED
                   ? fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED, "a graph cannot use images")
                   : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                          "a command buffer cannot use images");
    }
    if (image->context != target->context) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the image and the queue belong to different contexts");
    }
    TRY(image_locate(image->image, target->member, placed));
    return replica_uses_add(&target->uses, image_use(image->image, writes));
}

__attribute__((noinline)) static ur_result_t
submit_with_claim(struct target *target, const struct command *commands, size_t count) {
    struct claim claim = {.context = target->context,
                          .member = target->member,
                          .queue = target->queue,
                          .uses = &target->uses,
                          .given = &target->order};
    return claim_submit(&claim, commands, count);
}

__attribute__((noinline)) static ur_result_t record(struct target *target,
                                                    const struct command *commands, size_t count) {
    struct recording *recording = target->recording;
    if (target->capture != TARGET_CAPTURED) {
        return recording_add_commands(recording, commands, count);
    }
    target->recording = NULL;
    return capture_add_node(target->queue, &target->order, recording, commands, count);
}

static FOLDED ur_result_t submit(struct target *target, const struct command *commands,
                                 size_t count, bool is_launch) {
    if (UNLIKELY(target->recording)) {
        return record(target, commands, count);
    }
    INVARIANT(target->capture != TARGET_CAPTURED);
    target->order.is_untouched = &target->is_untouched;
    ur_result_t result = UNLIKELY(!target->queue || target->uses.count > 0)
                             ? submit_with_claim(target, commands, count)
                         : is_launch
                             ? queue_submit_folded(target->queue, &target->order, commands, count)
                             : queue_submit(target->queue, &target->order, commands, count);
    // A launch may need device memory of the driver's own, for its code or its stacks.
    if (UNLIKELY(result == UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) && target->is_untouched &&
        memory_make_room(result)) {
        result = submit_with_claim(target, commands, count);
    }
    if (target->order.blocking && result == UR_RESULT_SUCCESS) {
        cache_aging_after_wait(target->context);
    }
    return result;
}

FOLDED ur_result_t target_submit_folded(struct target *target, const struct command *commands,
                                        size_t count) {
    return submit(target, commands, count, true);
}

ur_result_t target_submit(struct target *target, const struct command *commands, size_t count) {
    // For the commands whose entry point makes no target.
    TRY(target_find_capture(target));
    return submit(target, commands, count, false);
}

ur_result_t target_submit_copy(struct target *target, const struct copy *copy) {
    struct command command;
    return target_submit(target, &command, copy_command(copy, &command));
}
