// Commands on USM and other pointers.
#include "adapters/core/commands/fill.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

static ur_result_t copy_rows(ur_queue_handle_t queue, const struct order *order, void *to,
                             size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                             size_t height) {
    struct copy copy = {
        .to.row_pitch = to_pitch,
        .from.row_pitch = from_pitch,
        .width = width,
        .height = height,
        .depth = 1,
    };
    TRY(copy_resolve(queue->context, &copy, &copy.to, to));
    TRY(copy_resolve(queue->context, &copy, &copy.from, from));
    return copy_submit(queue, order, copy);
}

ur_result_t core_enqueue_usm_memcpy(ur_queue_handle_t queue, bool blocking, void *to,
                                    const void *from, size_t size, uint32_t wait_count,
                                    const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_USM_MEMCPY, .blocking = blocking);
    return copy_rows(queue, &order, to, size, from, size, size, 1);
}

ur_result_t core_enqueue_usm_memcpy_2d(ur_queue_handle_t queue, bool blocking, void *to,
                                       size_t to_pitch, const void *from, size_t from_pitch,
                                       size_t width, size_t height, uint32_t wait_count,
                                       const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_USM_MEMCPY_2D, .blocking = blocking);
    return copy_rows(queue, &order, to, to_pitch, from, from_pitch, width, height);
}

static ur_result_t fill_rows(ur_queue_handle_t queue, const struct order *order, void *to,
                             size_t pitch, const void *pattern, size_t pattern_size, size_t width,
                             size_t height) {
    struct fill fill = {
        .to.row_pitch = pitch,
        .pattern = pattern,
        .pattern_size = pattern_size,
        .width = width,
        .height = height,
    };
    size_t extent = height > 0 ? saturating_multiply_add(height - 1, pitch, width) : 0;
    TRY(memory_resolve_destination(queue->context, to, extent, &fill.to));
    return fill_submit(queue, order, fill);
}

ur_result_t core_enqueue_usm_fill(ur_queue_handle_t queue, void *to, size_t pattern_size,
                                  const void *pattern, size_t size, uint32_t wait_count,
                                  const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_USM_FILL);
    return fill_rows(queue, &order, to, size, pattern, pattern_size, size, 1);
}

ur_result_t core_enqueue_usm_fill_2d(ur_queue_handle_t queue, void *to, size_t pitch,
                                     size_t pattern_size, const void *pattern, size_t width,
                                     size_t height, uint32_t wait_count,
                                     const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_USM_FILL_2D);
    return fill_rows(queue, &order, to, pitch, pattern, pattern_size, width, height);
}

static ur_result_t give_hint(ur_queue_handle_t queue, const struct order *order,
                             enum command_kind kind, const void *memory, size_t size,
                             ur_usm_advice_flags_t advice) {
    struct command command = {.kind = kind, .hint = {.size = size, .advice = advice}};
    if (size == 0) {
        return queue_submit(queue, order, NULL, 0);
    }
    TRY(memory_resolve(queue->context, memory, size, "memory", &command.hint.memory));
    if (kind == COMMAND_ADVISE && command.hint.memory.type == UR_USM_TYPE_SHARED) {
        memory_forbid_reuse(queue->context, memory);
    }
    return queue_submit(queue, order, &command, 1);
}

ur_result_t core_enqueue_usm_prefetch(ur_queue_handle_t queue, const void *memory, size_t size,
                                      ur_usm_migration_flags_t flags, uint32_t wait_count,
                                      const ur_event_handle_t *waits, ur_event_handle_t *event) {
    (void)flags;
    struct order order = ORDER(UR_COMMAND_USM_PREFETCH);
    return give_hint(queue, &order, COMMAND_PREFETCH, memory, size, 0);
}

ur_result_t core_enqueue_usm_advise(ur_queue_handle_t queue, const void *memory, size_t size,
                                    ur_usm_advice_flags_t advice, ur_event_handle_t *event) {
    struct order order = {.type = UR_COMMAND_USM_ADVISE, .event = event};
    return give_hint(queue, &order, COMMAND_ADVISE, memory, size, advice);
}
