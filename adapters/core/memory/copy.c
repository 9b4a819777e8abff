#include "adapters/core/memory/copy.h"

#include "adapters/core/schedule/submit.h"
#include "util/numbers.h"

static bool is_empty(const struct copy *copy) {
    return copy->width == 0 || copy->height == 0 || copy->depth == 0;
}

size_t copy_extent(const struct copy *copy, const struct operand *operand) {
    if (is_empty(copy)) {
        return 0;
    }
    return saturating_multiply_add(
        copy->depth - 1, operand->slice_pitch,
        saturating_multiply_add(copy->height - 1, operand->row_pitch, copy->width));
}

ur_result_t copy_resolve(ur_context_handle_t context, struct copy *copy, struct operand *operand,
                         const void *pointer) {
    size_t extent = copy_extent(copy, operand);
    return operand == &copy->to ? memory_resolve_destination(context, pointer, extent, operand)
                                : memory_resolve(context, pointer, extent, "source", operand);
}

// Drivers copy one run of bytes faster than the same bytes as rows or slices.
static void merge_dimensions(struct copy *copy) {
    struct operand *to = &copy->to;
    struct operand *from = &copy->from;
    if (copy->height == 1 && copy->depth > 1) {
        to->row_pitch = to->slice_pitch;
        from->row_pitch = from->slice_pitch;
    }
    if (copy->depth == 1 || (to->slice_pitch == to->row_pitch * copy->height &&
                             from->slice_pitch == from->row_pitch * copy->height)) {
        copy->height *= copy->depth;
        copy->depth = 1;
        if (copy->height == 1 || (to->row_pitch == copy->width && from->row_pitch == copy->width)) {
            copy->width *= copy->height;
            copy->height = 1;
            to->row_pitch = from->row_pitch = copy->width;
        }
        to->slice_pitch = to->row_pitch * copy->height;
        from->slice_pitch = from->row_pitch * copy->height;
    }
}

size_t copy_command(const struct copy *given, struct command *command) {
    if (is_empty(given)) {
        return 0;
    }
    command->kind = COMMAND_COPY;
    command->copy = *given;
    struct copy *copy = &command->copy;
    merge_dimensions(copy);
    // Some drivers refuse to copy memory onto itself, which is a way to do nothing.
    return copy->to.pointer != copy->from.pointer || copy->height > 1 || copy->depth > 1;
}

ur_result_t copy_now(ur_context_handle_t context, uint32_t member, const struct copy *copy) {
    struct command command;
    return context_run_now(context, member, NULL, &command, copy_command(copy, &command));
}
