// Reading, writing, copying and filling buffers.
#include "adapters/core/commands/fill.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

#include <stdlib.h>

// One end of a copy: a buffer, or else host memory. A pitch of 0 means packed.
struct side {
    ur_mem_handle_t buffer;
    const void *host;
    ur_rect_offset_t origin;
    size_t row_pitch;
    size_t slice_pitch;
};

static ur_result_t resolve_side(struct target *target, const struct side *side, struct copy *copy,
                                struct operand *operand) {
    operand->row_pitch = side->row_pitch ? side->row_pitch : copy->width;
    operand->slice_pitch = side->slice_pitch
                               ? side->slice_pitch
                               : saturating_multiply_add(operand->row_pitch, copy->height, 0);
    size_t offset = saturating_multiply_add(
        side->origin.z, operand->slice_pitch,
        saturating_multiply_add(side->origin.y, operand->row_pitch, side->origin.x));
    if (side->buffer) {
        struct buffer_access access = {offset, copy_extent(copy, operand), operand == &copy->to};
        return target_use_buffer(target, side->buffer, access, operand);
    }
    if (!range_is_addressable((uintptr_t)side->host, offset)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the host origin is past the address space");
    }
    return copy_resolve(target->context, copy, operand, (const char *)side->host + offset);
}

static ur_result_t copy_region(struct target *target, struct side to, struct side from,
                               ur_rect_region_t region) {
    struct copy copy = {.width = region.width, .height = region.height, .depth = region.depth};
    TRY(resolve_side(target, &from, &copy, &copy.from));
    TRY(resolve_side(target, &to, &copy, &copy.to));
    return target_submit_copy(target, &copy);
}

// Between the host and a buffer, in the buffer's own context.
static ur_result_t copy_region_now(struct side to, struct side from, ur_rect_region_t region) {
    ur_context_handle_t context = (to.buffer ? to.buffer : from.buffer)->context;
    uint32_t member = context_cheapest_member(context);
    struct target now = {
        .context = context, .device = context->members[member].device, .member = member};
    return target_deinit(&now, copy_region(&now, to, from, region));
}

// No context can reach another's memory or keep it alive, so such a copy blocks and passes through
// the host.
static ur_result_t copy_between_buffers(struct target *target, struct side to, struct side from,
                                        ur_rect_region_t region) {
    if (target->recording ||
        (to.buffer->context == target->context && from.buffer->context == target->context)) {
        return copy_region(target, to, from, region);
    }
    struct order earlier = {
        .wait_count = target->order.wait_count, .waits = target->order.waits, .blocking = true};
    TRY(queue_submit(target->queue, &earlier, NULL, 0));
    size_t bytes = saturating_multiply_add(saturating_multiply_add(region.width, region.height, 0),
                                           region.depth, 0);
    // A region that is larger than its buffer is refused before anything is written here.
    void *staged = malloc(size_max(size_min(bytes, from.buffer->size), 1));
    if (!staged) {
        return fail_out_of_memory();
    }
    ur_result_t result = copy_region_now((struct side){.host = staged}, from, region);
    if (result == UR_RESULT_SUCCESS) {
        result = copy_region_now(to, (struct side){.host = staged}, region);
    }
    free(staged);
    TRY(result);
    target->order.wait_count = 0;
    return target_submit(target, NULL, 0);
}

static ur_result_t copy_run(struct target *target, struct side to, struct side from, size_t size) {
    return copy_region(target, to, from, (ur_rect_region_t){size, 1, 1});
}

ur_result_t core_enqueue_mem_buffer_read(struct target *target, ur_mem_handle_t buffer,
                                         size_t offset, size_t size, void *to) {
    return copy_run(target, (struct side){.host = to},
                    (struct side){.buffer = buffer, .origin.x = offset}, size);
}

ur_result_t core_enqueue_mem_buffer_write(struct target *target, ur_mem_handle_t buffer,
                                          size_t offset, size_t size, const void *from) {
    return copy_run(target, (struct side){.buffer = buffer, .origin.x = offset},
                    (struct side){.host = from}, size);
}

ur_result_t core_enqueue_mem_buffer_copy(struct target *target, ur_mem_handle_t from,
                                         ur_mem_handle_t to, size_t from_offset, size_t to_offset,
                                         size_t size) {
    return copy_between_buffers(target, (struct side){.buffer = to, .origin.x = to_offset},
                                (struct side){.buffer = from, .origin.x = from_offset},
                                (ur_rect_region_t){size, 1, 1});
}

ur_result_t core_enqueue_mem_buffer_read_rect(struct target *target, ur_mem_handle_t buffer,
                                              ur_rect_offset_t buffer_origin,
                                              ur_rect_offset_t host_origin, ur_rect_region_t region,
                                              size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                              size_t host_row_pitch, size_t host_slice_pitch,
                                              void *host) {
    struct side to = {NULL, host, host_origin, host_row_pitch, host_slice_pitch};
    struct side from = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    return copy_region(target, to, from, region);
}

ur_result_t core_enqueue_mem_buffer_write_rect(struct target *target, ur_mem_handle_t buffer,
                                               ur_rect_offset_t buffer_origin,
                                               ur_rect_offset_t host_origin,
                                               ur_rect_region_t region, size_t buffer_row_pitch,
                                               size_t buffer_slice_pitch, size_t host_row_pitch,
                                               size_t host_slice_pitch, void *host) {
    struct side to = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct side from = {NULL, host, host_origin, host_row_pitch, host_slice_pitch};
    return copy_region(target, to, from, region);
}

ur_result_t core_enqueue_mem_buffer_copy_rect(struct target *target, ur_mem_handle_t from_buffer,
                                              ur_mem_handle_t to_buffer,
                                              ur_rect_offset_t from_origin,
                                              ur_rect_offset_t to_origin, ur_rect_region_t region,
                                              size_t from_row_pitch, size_t from_slice_pitch,
                                              size_t to_row_pitch, size_t to_slice_pitch) {
    struct side to = {to_buffer, NULL, to_origin, to_row_pitch, to_slice_pitch};
    struct side from = {from_buffer, NULL, from_origin, from_row_pitch, from_slice_pitch};
    return copy_between_buffers(target, to, from, region);
}

ur_result_t core_enqueue_mem_buffer_fill(struct target *target, ur_mem_handle_t buffer,
                                         const void *pattern, size_t pattern_size, size_t offset,
                                         size_t size) {
    struct fill fill = {
        .pattern = pattern, .pattern_size = pattern_size, .width = size, .height = 1};
    TRY(target_use_buffer(target, buffer, (struct buffer_access){offset, size, true}, &fill.to));
    return fill_submit(target, fill);
}
