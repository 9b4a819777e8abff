// Copies to, from and between bindless images, which lie in image memory or in USM.
#include "adapters/core/memory/copy.h"

#include "adapters/core/bindless/image_memory.h"
#include "adapters/core/commands/target.h"
#include "adapters/core/storage/image.h"
#include "util/numbers.h"

// One end of a copy. The client counts an array's layers in z, also those of an array of rows.
struct copy_end {
    const char *role;
    const void *pointer;
    const ur_image_desc_t *description;
    const ur_image_format_t *format;
    ur_rect_offset_t offset;
    bool is_on_device;
    const struct image_memory *memory; // Null unless the pointer is a handle.
};

struct client_copy {
    struct copy_end to;
    struct copy_end from;
    ur_rect_region_t extent;
    size_t pixel_size;
};

static bool is_row_array(const struct copy_end *end) {
    return end->memory && end->memory->shape.type == UR_MEM_TYPE_IMAGE1D_ARRAY;
}

// A freed handle must not be taken for the host's memory, and written to.
static ur_result_t identify(const struct target *target, size_t pixel_size, struct copy_end *end) {
    end->memory = image_memory_find(target->context, (uintptr_t)end->pointer);
    if (!end->memory && end->is_on_device &&
        memory_describe_any(target->context, end->pointer).type == UR_USM_TYPE_UNKNOWN) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the %s %p is neither live image memory of this context's nor USM", end->role,
                    end->pointer);
    }
    size_t own = end->memory ? end->memory->shape.pixel_size : image_pixel_size(end->format);
    if (own != pixel_size) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the %s has pixels of %zu bytes, and the copy of %zu", end->role, own,
                    pixel_size);
    }
    if (end->memory && end->memory->shape.levels > 1) {
        end->memory++; // A mipmap stands for its first level.
    }
    return end->memory ? image_memory_check_member(target->context, end->memory, target->member)
                       : UR_RESULT_SUCCESS;
}

// The host's side has no reliable description: libsycl may give it the device's.
static ur_result_t check_window(const struct client_copy *copy, const struct copy_end *end) {
    const ur_image_desc_t *given = end->description;
    size_t sizes[] = {given->width, size_max(given->height, 1),
                      size_max(size_max(given->depth, given->arraySize), 1)};
    if (end->memory) {
        const size_t *own = end->memory->shape.extent;
        sizes[0] = own[0];
        sizes[1] = own[is_row_array(end) ? 2 : 1];
        sizes[2] = own[is_row_array(end) ? 1 : 2];
    }
    return end->memory || end->is_on_device ? image_check_window(end->offset, copy->extent, sizes)
                                            : UR_RESULT_SUCCESS;
}

static ur_result_t resolve_memory(ur_context_handle_t context, const struct client_copy *copy,
                                  const struct copy_end *end, struct copy *bytes) {
    struct operand *operand = end == &copy->to ? &bytes->to : &bytes->from;
    const ur_image_desc_t *given = end->description;
    const ur_rect_offset_t *at = &end->offset;
    size_t pitch = given->rowPitch ? given->rowPitch
                                   : saturating_multiply_add(given->width, copy->pixel_size, 0);
    size_t slice = given->slicePitch
                       ? given->slicePitch
                       : saturating_multiply_add(pitch, size_max(given->height, 1), 0);
    size_t x = saturating_multiply_add(at->x, copy->pixel_size, 0);
    size_t y = saturating_multiply_add(at->y, pitch, x);
    size_t start = saturating_multiply_add(at->z, slice, y);
    operand->row_pitch = bytes->height > 1 ? pitch : bytes->width;
    size_t rows = saturating_multiply_add(bytes->height, operand->row_pitch, 0);
    operand->slice_pitch = bytes->depth > 1 ? slice : rows;
    if ((bytes->height > 1 && !range_fits(x, bytes->width, pitch)) || operand->slice_pitch < rows ||
        !range_fits(start, copy_extent(bytes, operand), SIZE_MAX - 1 - (uintptr_t)end->pointer)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the region does not fit the %s's pitches of %zu and %zu bytes", end->role,
                    pitch, slice);
    }
    // From the pointer itself, so that no offset leads into another allocation.
    size_t extent = start + copy_extent(bytes, operand);
    TRY(end == &copy->to ? memory_resolve_destination(context, end->pointer, extent, operand)
                         : memory_resolve(context, end->pointer, extent, end->role, operand));
    operand->pointer = (char *)operand->pointer + start;
    return UR_RESULT_SUCCESS;
}

// A backend counts the layers of an array of rows in y.
static struct image_operand image_end(const struct copy_end *end, struct operand memory,
                                      bool has_row_array) {
    const ur_rect_offset_t *at = &end->offset;
    if (!end->memory) {
        memory.row_pitch = has_row_array ? memory.slice_pitch : memory.row_pitch;
        return (struct image_operand){.memory = memory};
    }
    return (struct image_operand){
        .image = end->memory->image,
        .origin = {at->x, is_row_array(end) ? at->z : at->y, is_row_array(end) ? 0 : at->z},
    };
}

static ur_result_t submit_to_image(struct target *target, const struct client_copy *copy,
                                   struct copy bytes) {
    bool has_row_array = is_row_array(&copy->to) || is_row_array(&copy->from);
    if (has_row_array && bytes.depth > 1) {
        if (copy->to.memory && copy->from.memory &&
            is_row_array(&copy->to) != is_row_array(&copy->from)) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                        "an array of rows and an image of another type exchange one row at a time");
        }
        bytes.height = bytes.depth;
        bytes.depth = 1;
    }
    struct image_copy pixels = {
        .to = image_end(&copy->to, bytes.to, has_row_array),
        .from = image_end(&copy->from, bytes.from, has_row_array),
        .pixel_size = copy->pixel_size,
        .region = {copy->extent.width, bytes.height, bytes.depth},
    };
    struct operand *memory = copy->to.memory ? &pixels.from.memory : &pixels.to.memory;
    memory->slice_pitch = bytes.depth > 1 ? memory->slice_pitch : memory->row_pitch * bytes.height;
    struct command command = {.kind = COMMAND_IMAGE_COPY, .image_copy = &pixels};
    return target_submit(target, &command, 1);
}

static ur_result_t submit(struct target *target, struct client_copy *copy) {
    // libsycl gives 0 for a dimension that the image lacks.
    copy->extent.height = size_max(copy->extent.height, 1);
    copy->extent.depth = size_max(copy->extent.depth, 1);
    struct copy bytes = {.width = saturating_multiply_add(copy->extent.width, copy->pixel_size, 0),
                         .height = copy->extent.height,
                         .depth = copy->extent.depth};
    struct copy_end *ends[] = {&copy->from, &copy->to};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        TRY(identify(target, copy->pixel_size, ends[i]));
        TRY(check_window(copy, ends[i]));
        TRY(ends[i]->memory ? UR_RESULT_SUCCESS
                            : resolve_memory(target->context, copy, ends[i], &bytes));
    }
    return copy->to.memory || copy->from.memory ? submit_to_image(target, copy, bytes)
                                                : target_submit_copy(target, &bytes);
}

static ur_result_t read_copy(const ur_exp_image_copy_region_t *region,
                             ur_exp_image_copy_flags_t direction, struct client_copy *copy) {
    if (!is_power_of_two(direction)) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "a copy has one direction, not %#x",
                    direction);
    }
    TRY(image_check_format(copy->from.format));
    copy->pixel_size = image_pixel_size(copy->from.format);
    copy->extent = region->copyExtent;
    copy->from.offset = region->srcOffset;
    copy->to.offset = region->dstOffset;
    copy->from.is_on_device = direction & (UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST |
                                           UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE);
    copy->to.is_on_device = direction & (UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE |
                                         UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE);
    return UR_RESULT_SUCCESS;
}

// This form counts x in pixels.
ur_result_t core_bindless_images_image_copy_exp(struct target *target, const void *from, void *to,
                                                const ur_image_desc_t *from_description,
                                                const ur_image_desc_t *to_description,
                                                const ur_image_format_t *from_format,
                                                const ur_image_format_t *to_format,
                                                ur_exp_image_copy_region_t *region,
                                                ur_exp_image_copy_flags_t direction) {
    struct client_copy copy = {
        .to = {.role = "destination", to, to_description, to_format},
        .from = {.role = "source", from, from_description, from_format},
    };
    TRY(read_copy(region, direction, &copy));
    return submit(target, &copy);
}

// This one counts x in bytes.
ur_result_t core_bindless_images_image_copy_exp_2026(
    struct target *target, const void *from, void *to, const ur_image_desc_t *from_description,
    const ur_image_desc_t *to_description, const ur_image_format_t *from_format,
    const ur_image_format_t *to_format, ur_exp_image_copy_region_t *region,
    ur_exp_image_copy_flags_t direction, ur_exp_image_copy_input_types_t kinds) {
    TRY(image_check_format(from_format));
    size_t pixel_size = image_pixel_size(from_format);
    ur_exp_image_copy_region_t in_pixels = *region;
    uint64_t *counts[] = {&in_pixels.srcOffset.x, &in_pixels.dstOffset.x,
                          &in_pixels.copyExtent.width};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (*counts[i] % pixel_size != 0) {
            return fail(UR_RESULT_ERROR_INVALID_SIZE, "%zu bytes are no whole pixels of %zu",
                        (size_t)*counts[i], pixel_size);
        }
        *counts[i] /= pixel_size;
    }
    (void)kinds; // The context knows its handles, and the direction tells where one must be.
    return core_bindless_images_image_copy_exp(target, from, to, from_description, to_description,
                                               from_format, to_format, &in_pixels, direction);
}
