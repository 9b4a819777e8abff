// Reading, writing and copying images.
#include "adapters/core/commands/target.h"
#include "adapters/core/storage/image.h"

#include <string.h>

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
    return image_check_window(origin, region, shape->extent);
}

// An image is null where that side of the copy is memory.
static ur_result_t submit(struct target *target, ur_mem_handle_t to, ur_mem_handle_t from,
                          struct image_copy *copy) {
    if (from) {
        TRY(target_use_image(target, from, false, &copy->from.image));
    }
    if (to) {
        TRY(target_use_image(target, to, true, &copy->to.image));
    }
    struct command command = {.kind = COMMAND_IMAGE_COPY, .image_copy = copy};
    return target_submit(target, &command, 1);
}

static ur_result_t transfer(struct target *target, ur_mem_handle_t image, ur_rect_offset_t origin,
                            ur_rect_region_t region, struct operand memory) {
    bool writes = target->order.type == UR_COMMAND_MEM_IMAGE_WRITE;
    struct image_copy copy = {0};
    struct image_operand *pixels = writes ? &copy.to : &copy.from;
    TRY(set_window(image, origin, region, &copy, pixels));
    TRY(image_resolve_memory(target->context, &image->image->shape, &copy, memory.pointer,
                             memory.row_pitch, memory.slice_pitch,
                             writes ? &copy.from.memory : &copy.to.memory));
    return submit(target, writes ? image : NULL, writes ? NULL : image, &copy);
}

ur_result_t core_enqueue_mem_image_read(struct target *target, ur_mem_handle_t image,
                                        ur_rect_offset_t origin, ur_rect_region_t region,
                                        size_t row_pitch, size_t slice_pitch, void *to) {
    struct operand memory = {.pointer = to, .row_pitch = row_pitch, .slice_pitch = slice_pitch};
    return transfer(target, image, origin, region, memory);
}

ur_result_t core_enqueue_mem_image_write(struct target *target, ur_mem_handle_t image,
                                         ur_rect_offset_t origin, ur_rect_region_t region,
                                         size_t row_pitch, size_t slice_pitch, void *from) {
    struct operand memory = {.pointer = from, .row_pitch = row_pitch, .slice_pitch = slice_pitch};
    return transfer(target, image, origin, region, memory);
}

ur_result_t core_enqueue_mem_image_copy(struct target *target, ur_mem_handle_t from,
                                        ur_mem_handle_t to, ur_rect_offset_t from_origin,
                                        ur_rect_offset_t to_origin, ur_rect_region_t region) {
    struct image_copy copy = {0};
    TRY(set_window(from, from_origin, region, &copy, &copy.from));
    TRY(set_window(to, to_origin, region, &copy, &copy.to));
    const ur_image_format_t *source = &from->image->shape.format;
    const ur_image_format_t *destination = &to->image->shape.format;
    if (source->channelOrder != destination->channelOrder ||
        source->channelType != destination->channelType) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the two images have different formats");
    }
    return submit(target, to, from, &copy);
}
