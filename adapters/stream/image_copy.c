// Copies of an image's pixels, in as few of the driver's calls as it allows.
#include "adapters/stream/binding.h"
#include "adapters/stream/image.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"
#include "util/numbers.h"

static bool has_layers_of_rows(const struct image_operand *operand) {
    return operand->image != NULL && operand->image->shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY;
}

// How many of the copy's rows one call can take, as far as this end is concerned.
static size_t rows_at_once(const struct image_copy *copy, const struct image_operand *operand) {
    bool has_gaps =
        operand->image == NULL && operand->memory.row_pitch != copy->region[0] * copy->pixel_size;
    return has_layers_of_rows(operand) || (has_gaps && binding.copies_packed_pixels)
               ? 1
               : copy->region[1];
}

static size_t slices_at_once(const struct image_copy *copy, const struct image_operand *operand) {
    const struct operand *memory = &operand->memory;
    bool takes_all =
        operand->image != NULL ||
        (binding.copies_packed_pixels
             ? memory->slice_pitch == copy->region[0] * copy->pixel_size * copy->region[1]
             : memory->slice_pitch % memory->row_pitch == 0);
    return takes_all ? copy->region[2] : 1;
}

// For the part of the copy that starts at its row `y` and slice `z`, and has the size of `part`.
static struct volume_end end_of(const struct image_operand *operand, const struct volume_copy *part,
                                size_t pixel_size, size_t y, size_t z) {
    if (operand->image == NULL) {
        const struct operand *memory = &operand->memory;
        return (struct volume_end){
            .pointer = (char *)memory->pointer + y * memory->row_pitch + z * memory->slice_pitch,
            .type = memory->type,
            .pitch = part->height * part->depth > 1 ? memory->row_pitch : part->width,
            .slice_rows = part->depth > 1 ? memory->slice_pitch / memory->row_pitch : part->height,
        };
    }
    const size_t *origin = operand->origin;
    bool swaps = has_layers_of_rows(operand) && !binding.counts_layers_as_rows;
    return (struct volume_end){
        .array = operand->image->array,
        .at = {origin[0] * pixel_size, swaps ? 0 : origin[1] + y,
               swaps ? origin[1] + y : origin[2] + z},
    };
}

// A driver that packs pixels finds them by counting words, or pixels where those are smaller.
static ur_result_t check_alignment(const struct image_copy *copy) {
    const struct image_operand *end = copy->to.image == NULL ? &copy->to : &copy->from;
    size_t unit = size_min(copy->pixel_size, sizeof(uint32_t));
    uintptr_t places = (uintptr_t)end->memory.pointer |
                       (copy->region[1] > 1 ? end->memory.row_pitch : 0) |
                       (copy->region[2] > 1 ? end->memory.slice_pitch : 0);
    if (binding.copies_packed_pixels && end->image == NULL && places % unit != 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                    "%s copies these pixels only where the address and the pitches are multiples "
                    "of %zu",
                    binding.driver_name, unit);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t transfer_image(struct backend_device *device, const struct image_copy *copy,
                           struct driver_stream *stream) {
    TRY(check_alignment(copy));
    struct volume_copy part = {
        .width = copy->region[0] * copy->pixel_size,
        .height = size_min(rows_at_once(copy, &copy->to), rows_at_once(copy, &copy->from)),
        .depth = size_min(slices_at_once(copy, &copy->to), slices_at_once(copy, &copy->from)),
    };
    for (size_t z = 0; z < copy->region[2]; z += part.depth) {
        for (size_t y = 0; y < copy->region[1]; y += part.height) {
            part.to = end_of(&copy->to, &part, copy->pixel_size, y, z);
            part.from = end_of(&copy->from, &part, copy->pixel_size, y, z);
            TRY(driver_result(device, binding_copy_3d(&part, stream), "copying an image"));
        }
    }
    return UR_RESULT_SUCCESS;
}
