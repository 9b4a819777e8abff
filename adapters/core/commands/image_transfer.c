// Reading, writing and copying images.
#include "adapters/core/memory/copy.h"
#include "adapters/core/storage/image.h"
#include "util/numbers.h"

#include <string.h>

ur_result_t image_resolve_memory(ur_context_handle_t context, const struct image_shape *shape,
                                 const struct image_copy *copy, const void *pointer,
                                 size_t row_pitch, size_t slice_pitch, struct operand *operand) {
    struct copy bytes = {.width = saturating_multiply_add(copy->region[0], copy->pixel_size, 0),
                         .height = copy->region[1],
                         .depth = copy->region[2]};
    // The layers of an array of rows are slices to the client, and rows here.
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY && slice_pitch != 0) {
        row_pitch = slice_pitch;
    }
    operand->row_pitch = row_pitch ? row_pitch : bytes.width;
    size_t slice = saturating_multiply_add(operand->row_pitch, bytes.height, 0);
    operand->slice_pitch = slice_pitch && bytes.depth > 1 ? slice_pitch : slice;
    if (operand->row_pitch < bytes.width || operand->slice_pitch < slice) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "pitches of %zu and %zu bytes do not hold %zu rows of %zu bytes",
                    operand->row_pitch, operand->slice_pitch, bytes.height, bytes.width);
    }
    size_t extent = copy_extent(&bytes, operand);
    return operand == &copy->to.memory
               ? memory_resolve_destination(context, pointer, extent, operand)
               : memory_resolve(context, pointer, extent, "memory", operand);
}

// Checks that the region lies within the image, and notes it and its origin.
static ur_result_t set_window(ur_mem_handle_t image, ur_rect_offset_t origin,
                              ur_rect_region_t region, struct image_copy *copy,
                              struct image_operand *operand) {
    TRY(image_check(image));
    const struct image_shape *shape = &image->image->shape;
    copy->pixel_size = shape->pixel_size;
    memcpy(copy->region, (size_t[]){region.width, region.height, region.depth},
           sizeof copy->region);
    memcpy(operand->origin, (size_t[]){origin.x, origin.y, origin.z}, sizeof operand->origin);
    for (int i = 0; i < 3; i++) {
        if (copy->region[i] == 0 ||
            !range_fits(operand->origin[i], copy->region[i], shape->extent[i])) {
            return fail(UR_RESULT_ERROR_INVALID_SIZE,
                        "in dimension %d, %zu pixels from %zu are not a part of the image's %zu", i,
                        copy->region[i], operand->origin[i], shape->extent[i]);
        }
    }
    return UR_RESULT_SUCCESS;
}

// An image is null where that side of the copy is memory.
static ur_result_t claim_and_copy(struct claim *claim, ur_mem_handle_t to, ur_mem_handle_t from,
                                  struct image_copy *copy) {
    if (from) {
        TRY(image_place(from, claim, false, &copy->from.image));
    }
    if (to) {
        TRY(image_place(to, claim, true, &copy->to.image));
    }
    TRY(claim_acquire(claim));
    struct command command = {.kind = COMMAND_IMAGE_COPY, .image_copy = copy};
    return queue_submit(claim->queue, &claim->order, &command, 1);
}

static ur_result_t submit(ur_queue_handle_t queue, const struct order *order, ur_mem_handle_t to,
                          ur_mem_handle_t from, struct image_copy *copy) {
    struct claim claim = claim_start(queue, order);
    return claim_finish(&claim, claim_and_copy(&claim, to, from, copy));
}

static ur_result_t transfer(ur_queue_handle_t queue, const struct order *order,
                            ur_mem_handle_t image, ur_rect_offset_t origin, ur_rect_region_t region,
                            struct operand memory) {
    bool writes = order->type == UR_COMMAND_MEM_IMAGE_WRITE;
    struct image_copy copy = {0};
    struct image_operand *pixels = writes ? &copy.to : &copy.from;
    TRY(set_window(image, origin, region, &copy, pixels));
    TRY(image_resolve_memory(queue->context, &image->image->shape, &copy, memory.pointer,
                             memory.row_pitch, memory.slice_pitch,
                             writes ? &copy.from.memory : &copy.to.memory));
    return submit(queue, order, writes ? image : NULL, writes ? NULL : image, &copy);
}

ur_result_t core_enqueue_mem_image_read(ur_queue_handle_t queue, ur_mem_handle_t image,
                                        bool blocking, ur_rect_offset_t origin,
                                        ur_rect_region_t region, size_t row_pitch,
                                        size_t slice_pitch, void *to, uint32_t wait_count,
                                        const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_IMAGE_READ, .blocking = blocking);
    struct operand memory = {.pointer = to, .row_pitch = row_pitch, .slice_pitch = slice_pitch};
    return transfer(queue, &order, image, origin, region, memory);
}

ur_result_t core_enqueue_mem_image_write(ur_queue_handle_t queue, ur_mem_handle_t image,
                                         bool blocking, ur_rect_offset_t origin,
                                         ur_rect_region_t region, size_t row_pitch,
                                         size_t slice_pitch, void *from, uint32_t wait_count,
                                         const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_IMAGE_WRITE, .blocking = blocking);
    struct operand memory = {.pointer = from, .row_pitch = row_pitch, .slice_pitch = slice_pitch};
    return transfer(queue, &order, image, origin, region, memory);
}

ur_result_t core_enqueue_mem_image_copy(ur_queue_handle_t queue, ur_mem_handle_t from,
                                        ur_mem_handle_t to, ur_rect_offset_t from_origin,
                                        ur_rect_offset_t to_origin, ur_rect_region_t region,
                                        uint32_t wait_count, const ur_event_handle_t *waits,
                                        ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_IMAGE_COPY);
    struct image_copy copy = {0};
    TRY(set_window(from, from_origin, region, &copy, &copy.from));
    TRY(set_window(to, to_origin, region, &copy, &copy.to));
    const ur_image_format_t *source = &from->image->shape.format;
    const ur_image_format_t *target = &to->image->shape.format;
    if (source->channelOrder != target->channelOrder ||
        source->channelType != target->channelType) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the two images have different formats");
    }
    return submit(queue, &order, to, from, &copy);
}
