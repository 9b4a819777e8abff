// Commands on USM and other pointers.
#include "adapters/core/commands/fill.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

static ur_result_t copy_rows(struct target *target, void *to, size_t to_pitch, const void *from,
                             size_t from_pitch, size_t width, size_t height) {
    struct copy copy = {
        .to.row_pitch = to_pitch,
        .from.row_pitch = from_pitch,
        .width = width,
        .height = height,
        .depth = 1,
    };
    TRY(copy_resolve(target->context, &copy, &copy.to, to));
    TRY(copy_resolve(target->context, &copy, &copy.from, from));
    return target_submit_copy(target, &copy);
}

ur_result_t core_enqueue_usm_memcpy(struct target *target, void *to, const void *from,
                                    size_t size) {
    return copy_rows(target, to, size, from, size, size, 1);
}

ur_result_t core_enqueue_usm_memcpy_2d(struct target *target, void *to, size_t to_pitch,
                                       const void *from, size_t from_pitch, size_t width,
                                       size_t height) {
    return copy_rows(target, to, to_pitch, from, from_pitch, width, height);
}

static ur_result_t fill_rows(struct target *target, void *to, size_t pitch, const void *pattern,
                             size_t pattern_size, size_t width, size_t height) {
    struct fill fill = {
        .to.row_pitch = pitch,
        .pattern = pattern,
        .pattern_size = pattern_size,
        .width = width,
        .height = height,
    };
    size_t extent = height > 0 ? saturating_multiply_add(height - 1, pitch, width) : 0;
    TRY(memory_resolve_destination(target->context, to, extent, &fill.to));
    return fill_submit(target, fill);
}

ur_result_t core_enqueue_usm_fill(struct target *target, void *to, size_t pattern_size,
                                  const void *pattern, size_t size) {
    return fill_rows(target, to, size, pattern, pattern_size, size, 1);
}

ur_result_t core_enqueue_usm_fill_2d(struct target *target, void *to, size_t pitch,
                                     size_t pattern_size, const void *pattern, size_t width,
                                     size_t height) {
    return fill_rows(target, to, pitch, pattern, pattern_size, width, height);
}

static ur_result_t give_hint(struct target *target, enum command_kind kind, const void *memory,
                             struct hint hint) {
    struct command command = {.kind = kind, .hint = hint};
    if (hint.size == 0) {
        return target_submit(target, NULL, 0);
    }
    TRY(memory_resolve(target->context, memory, hint.size, "memory", &command.hint.memory));
    if (kind == COMMAND_ADVISE && command.hint.memory.type == UR_USM_TYPE_SHARED) {
        memory_forbid_reuse(target->context, memory);
    }
    return target_submit(target, &command, 1);
}

ur_result_t core_enqueue_usm_prefetch(struct target *target, const void *memory, size_t size,
                                      ur_usm_migration_flags_t flags) {
    bool is_to_host = flags & UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST;
    if (is_to_host && (flags & UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE)) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION,
                    "a prefetch goes to the device or to the host, not both");
    }
    return give_hint(target, COMMAND_PREFETCH, memory,
                     (struct hint){.size = size, .is_to_host = is_to_host});
}

ur_result_t core_enqueue_usm_advise(struct target *target, const void *memory, size_t size,
                                    ur_usm_advice_flags_t advice) {
    return give_hint(target, COMMAND_ADVISE, memory, (struct hint){.size = size, .advice = advice});
}
