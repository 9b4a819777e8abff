// Reading, writing, copying and filling buffers.
#include "adapters/core/commands/fill.h"
#include "adapters/core/memory/copy.h"
#include "adapters/core/storage/buffer.h"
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

static ur_result_t resolve_side(struct claim *claim, const struct side *side, struct copy *copy,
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
        return buffer_resolve(side->buffer, claim, access, operand);
    }
    if (!range_is_addressable((uintptr_t)side->host, offset)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the host origin is past the address space");
    }
    return copy_resolve(claim->queue->context, copy, operand, (const char *)side->host + offset);
}

static ur_result_t claim_and_copy(struct claim *claim, const struct side *to,
                                  const struct side *from, ur_rect_region_t region) {
    struct copy copy = {.width = region.width, .height = region.height, .depth = region.depth};
    TRY(resolve_side(claim, from, &copy, &copy.from));
    TRY(resolve_side(claim, to, &copy, &copy.to));
    TRY(claim_acquire(claim));
    return copy_submit(claim->queue, &claim->order, copy);
}

static ur_result_t copy_region(ur_queue_handle_t queue, const struct order *order, struct side to,
                               struct side from, ur_rect_region_t region) {
    struct claim claim = claim_start(queue, order);
    return claim_finish(&claim, claim_and_copy(&claim, &to, &from, region));
}

// Between the host and a buffer, on a queue of the buffer's own context.
static ur_result_t copy_now(struct side to, struct side from, ur_rect_region_t region) {
    ur_context_handle_t context = (to.buffer ? to.buffer : from.buffer)->context;
    ur_device_handle_t device = context->members[context_cheapest_member(context)].device;
    ur_queue_handle_t queue;
    TRY(core_queue_create(context, device, NULL, &queue));
    ur_result_t result = copy_region(queue, &(struct order){.blocking = true}, to, from, region);
    core_queue_release(queue);
    return result;
}

// No context can reach another's memory or keep it alive, so such a copy blocks and passes through
// the host.
static ur_result_t copy_between_buffers(ur_queue_handle_t queue, const struct order *order,
                                        struct side to, struct side from, ur_rect_region_t region) {
    if (queue->recording ||
        (to.buffer->context == queue->context && from.buffer->context == queue->context)) {
        return copy_region(queue, order, to, from, region);
    }
    struct order earlier = {
        .wait_count = order->wait_count, .waits = order->waits, .blocking = true};
    TRY(queue_submit(queue, &earlier, NULL, 0));
    size_t bytes = saturating_multiply_add(saturating_multiply_add(region.width, region.height, 0),
                                           region.depth, 0);
    // A region that is larger than its buffer is refused before anything is written here.
    void *staged = malloc(size_max(size_min(bytes, from.buffer->size), 1));
    if (!staged) {
        return fail_out_of_memory();
    }
    ur_result_t result = copy_now((struct side){.host = staged}, from, region);
    if (result == UR_RESULT_SUCCESS) {
        result = copy_now(to, (struct side){.host = staged}, region);
    }
    free(staged);
    TRY(result);
    return queue_submit(queue, &(struct order){.type = order->type, .event = order->event}, NULL,
                        0);
}

static ur_result_t copy_run(ur_queue_handle_t queue, const struct order *order, struct side to,
                            struct side from, size_t size) {
    return copy_region(queue, order, to, from, (ur_rect_region_t){size, 1, 1});
}

ur_result_t core_enqueue_mem_buffer_read(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                         bool blocking, size_t offset, size_t size, void *to,
                                         uint32_t wait_count, const ur_event_handle_t *waits,
                                         ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_READ, .blocking = blocking);
    return copy_run(queue, &order, (struct side){.host = to},
                    (struct side){.buffer = buffer, .origin.x = offset}, size);
}

ur_result_t core_enqueue_mem_buffer_write(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                          bool blocking, size_t offset, size_t size,
                                          const void *from, uint32_t wait_count,
                                          const ur_event_handle_t *waits,
                                          ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_WRITE, .blocking = blocking);
    return copy_run(queue, &order, (struct side){.buffer = buffer, .origin.x = offset},
                    (struct side){.host = from}, size);
}

ur_result_t core_enqueue_mem_buffer_copy(ur_queue_handle_t queue, ur_mem_handle_t from,
                                         ur_mem_handle_t to, size_t from_offset, size_t to_offset,
                                         size_t size, uint32_t wait_count,
                                         const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_COPY);
    return copy_between_buffers(queue, &order, (struct side){.buffer = to, .origin.x = to_offset},
                                (struct side){.buffer = from, .origin.x = from_offset},
                                (ur_rect_region_t){size, 1, 1});
}

ur_result_t core_enqueue_mem_buffer_read_rect(
    ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
    uint32_t wait_count, const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_READ_RECT, .blocking = blocking);
    struct side to = {NULL, host, host_origin, host_row_pitch, host_slice_pitch};
    struct side from = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    return copy_region(queue, &order, to, from, region);
}

ur_result_t core_enqueue_mem_buffer_write_rect(
    ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
    uint32_t wait_count, const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_WRITE_RECT, .blocking = blocking);
    struct side to = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct side from = {NULL, host, host_origin, host_row_pitch, host_slice_pitch};
    return copy_region(queue, &order, to, from, region);
}

ur_result_t core_enqueue_mem_buffer_copy_rect(
    ur_queue_handle_t queue, ur_mem_handle_t from_buffer, ur_mem_handle_t to_buffer,
    ur_rect_offset_t from_origin, ur_rect_offset_t to_origin, ur_rect_region_t region,
    size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
    uint32_t wait_count, const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_COPY_RECT);
    struct side to = {to_buffer, NULL, to_origin, to_row_pitch, to_slice_pitch};
    struct side from = {from_buffer, NULL, from_origin, from_row_pitch, from_slice_pitch};
    return copy_between_buffers(queue, &order, to, from, region);
}

static ur_result_t claim_and_fill(struct claim *claim, ur_mem_handle_t buffer, size_t offset,
                                  struct fill fill) {
    TRY(buffer_resolve(buffer, claim, (struct buffer_access){offset, fill.width, true}, &fill.to));
    TRY(claim_acquire(claim));
    return fill_submit(claim->queue, &claim->order, fill);
}

ur_result_t core_enqueue_mem_buffer_fill(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                         const void *pattern, size_t pattern_size, size_t offset,
                                         size_t size, uint32_t wait_count,
                                         const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_FILL);
    struct fill fill = {
        .pattern = pattern, .pattern_size = pattern_size, .width = size, .height = 1};
    struct claim claim = claim_start(queue, &order);
    return claim_finish(&claim, claim_and_fill(&claim, buffer, offset, fill));
}
