// Turns each kind of command into appends.
#include "adapters/level_zero/copy_parts.h"
#include "adapters/level_zero/queue.h"
#include "util/numbers.h"

#include <string.h>

bool backend_can_fill(struct backend_device *device, const struct fill *fill) {
    size_t largest = size_min(device->queue_group.maxMemoryFillPatternSize, EVENT_PATTERN_BYTES);
    bool device_reaches_it = fill->to.type == UR_USM_TYPE_HOST ||
                             (fill->to.device != NULL && fill->to.device->root == device->root);
    return device_reaches_it && is_power_of_two(fill->pattern_size) &&
           fill->pattern_size <= largest && (uintptr_t)fill->to.pointer % fill->pattern_size == 0 &&
           (fill->height == 1 || fill->to.row_pitch == fill->width);
}

static ur_result_t append_fill(struct backend_queue *queue, void *to, size_t size,
                               const void *pattern, size_t pattern_size) {
    // The specification does not say when the pattern is read, so it lives with an event.
    struct append append;
    TRY(queue_begin_append(queue, true, &append));
    memcpy(append.event->pattern, pattern, pattern_size);
    return queue_end_append(queue, &append,
                            ZE(CommandListAppendMemoryFill, queue->list, to, append.event->pattern,
                               pattern_size, size, append.ordering.signal,
                               append.ordering.wait_count, append.ordering.waits));
}

static ur_result_t append_part(ze_command_list_handle_t list, const struct copy *part,
                               const struct ordering *ordering) {
    const struct operand *to = &part->to;
    const struct operand *from = &part->from;
    if (part->height == 1 && part->depth == 1) {
        return ZE(CommandListAppendMemoryCopy, list, to->pointer, from->pointer, part->width,
                  ordering->signal, ordering->wait_count, ordering->waits);
    }
    bool has_rows = part->height > 1;
    bool has_slices = part->depth > 1;
    const ze_copy_region_t region = {.width = (uint32_t)part->width,
                                     .height = (uint32_t)part->height,
                                     .depth = has_slices ? (uint32_t)part->depth : 0};
    return ZE(CommandListAppendMemoryCopyRegion, list, to->pointer, &region,
              has_rows ? (uint32_t)to->row_pitch : region.width,
              has_slices ? (uint32_t)to->slice_pitch : 0, from->pointer, &region,
              has_rows ? (uint32_t)from->row_pitch : region.width,
              has_slices ? (uint32_t)from->slice_pitch : 0, ordering->signal, ordering->wait_count,
              ordering->waits);
}

static ur_result_t append_direct_copy(struct backend_queue *queue, const struct copy *copy,
                                      bool needs_event) {
    size_t rows_done = 0;
    for (bool more = true; more;) {
        struct copy part;
        more = copy_next_part(copy, &rows_done, &part);
        struct append append;
        TRY(queue_begin_append(queue, needs_event && !more, &append));
        TRY(queue_end_append(queue, &append, append_part(queue->list, &part, &append.ordering)));
    }
    return UR_RESULT_SUCCESS;
}

// The device that has to do this side of a copy: the queue's own wherever it reaches the memory.
static struct backend_device *device_for(const struct backend_queue *queue,
                                         const struct operand *side) {
    return side->device == NULL || device_reaches(queue->device, side->device) ? queue->device
                                                                               : side->device;
}

static ur_result_t find_copier(struct backend_queue *queue, struct backend_device *device,
                               struct backend_queue **copier) {
    struct backend_queue **link = &queue->next_copier;
    while (*link != NULL && (*link)->device != device) {
        link = &(*link)->next_copier;
    }
    if (*link == NULL) {
        TRY(backend_queue_create(queue->context, device, UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE, link));
    }
    *copier = *link;
    return UR_RESULT_SUCCESS;
}

// Has `device` do a copy at this point of the queue's order. `latest` is then its completion.
static ur_result_t append_copy_on(struct backend_queue *queue, struct backend_device *device,
                                  const struct copy *copy) {
    if (device == queue->device) {
        return append_direct_copy(queue, copy, true);
    }
    struct backend_queue *copier = NULL;
    TRY(find_copier(queue, device, &copier));
    TRY(queue_append_marker(queue, true));
    const struct command command = {.kind = COMMAND_COPY, .copy = *copy};
    const struct submission submission = {
        .commands = &command, .command_count = 1, .waits = &queue->latest, .wait_count = 1};
    struct backend_event *done = NULL;
    TRY(backend_submit(copier, &submission, &done));
    ur_result_t result = queue_wait_for(queue, done);
    backend_event_release(done);
    return result == UR_RESULT_SUCCESS ? queue_append_marker(queue, true) : result;
}

// Between devices that do not reach each other's memory, a copy goes through the host's.
static ur_result_t append_staged_copy(struct backend_queue *queue, const struct copy *copy,
                                      struct backend_device *reader,
                                      struct backend_device *writer) {
    struct memory_block staging = {.type = UR_USM_TYPE_HOST,
                                   .size = copy->width * copy->height * copy->depth};
    TRY(backend_allocate(queue->context, &staging));
    struct copy read = *copy;
    struct copy write = *copy;
    read.to = write.from = (struct operand){.pointer = staging.pointer,
                                            .type = UR_USM_TYPE_HOST,
                                            .row_pitch = copy->width,
                                            .slice_pitch = copy->width * copy->height};
    ur_result_t result = append_copy_on(queue, reader, &read);
    if (result == UR_RESULT_SUCCESS) {
        result = append_copy_on(queue, writer, &write);
    }
    if (result == UR_RESULT_SUCCESS) {
        queue->latest->staging = staging.pointer;
    } else {
        queue_drain(queue);
        backend_free(queue->context, &staging);
    }
    return result;
}

static ur_result_t append_copy(struct backend_queue *queue, const struct copy *copy,
                               bool needs_event) {
    struct backend_device *reader = device_for(queue, &copy->from);
    struct backend_device *writer = device_for(queue, &copy->to);
    if (reader == queue->device && writer == queue->device) {
        return append_direct_copy(queue, copy, needs_event);
    }
    if (copy->from.device == NULL || copy->to.device == NULL || reader == writer) {
        return append_copy_on(queue, reader != queue->device ? reader : writer, copy);
    }
    return append_staged_copy(queue, copy, reader, writer);
}

static ur_result_t prepare_grid_barrier(struct backend_queue *queue, struct yoke_frame *frame) {
    if (queue->barrier.pointer == NULL) {
        struct memory_block block = {
            .type = UR_USM_TYPE_DEVICE, .device = queue->device, .size = YOKE_GRID_BARRIER_BYTES};
        TRY(backend_allocate(queue->context, &block));
        ur_result_t result = append_fill(queue, block.pointer, block.size, "", 1);
        if (result != UR_RESULT_SUCCESS) {
            backend_free(queue->context, &block);
            return result;
        }
        queue->barrier = block;
        event_replace(&queue->cooperative, queue->latest);
    }
    frame->grid_barrier = (uintptr_t)queue->barrier.pointer;
    return UR_RESULT_SUCCESS;
}

static ur_result_t append_launch(struct backend_queue *queue, const struct launch *launch,
                                 bool needs_event) {
    // Cooperative launches take turns: each may need the whole device, and the barrier's memory.
    bool takes_turn = launch->cooperative && !queue->in_order;
    if (takes_turn && queue->cooperative != NULL) {
        TRY(queue_wait_for(queue, queue->cooperative));
    }
    if (launch->cooperative && launch->frame != NULL) {
        TRY(prepare_grid_barrier(queue, launch->frame));
    }
    struct append append;
    TRY(queue_begin_append(queue, needs_event, &append));
    TRY(queue_end_append(queue, &append, launch_append(queue->list, launch, &append.ordering)));
    if (takes_turn) {
        event_replace(&queue->cooperative, append.event);
    }
    return UR_RESULT_SUCCESS;
}

static void append_advice(struct backend_queue *queue, const struct hint *hint) {
#define SAME(name)                                                                                 \
    { UR_USM_ADVICE_FLAG_##name, ZE_MEMORY_ADVICE_##name }
    static const struct {
        ur_usm_advice_flags_t flag;
        ze_memory_advice_t advice;
    } meanings[] = {
        SAME(SET_READ_MOSTLY),
        SAME(CLEAR_READ_MOSTLY),
        SAME(SET_PREFERRED_LOCATION),
        SAME(CLEAR_PREFERRED_LOCATION),
        SAME(SET_NON_ATOMIC_MOSTLY),
        SAME(CLEAR_NON_ATOMIC_MOSTLY),
        SAME(BIAS_CACHED),
        SAME(BIAS_UNCACHED),
        {UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST,
         ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION},
        {UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST,
         ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION},
    };
#undef SAME
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        bool is_known = meanings[i].advice <= ZE_MEMORY_ADVICE_BIAS_UNCACHED ||
                        queue->device->driver->has_api_1_7;
        if (is_known && (hint->advice & meanings[i].flag)) {
            ze.CommandListAppendMemAdvise(queue->list, queue->device->handle, hint->memory.pointer,
                                          hint->size, meanings[i].advice);
        }
    }
}

// A hint takes no events, so markers carry its waits and its completion. One that the driver
// refuses is skipped, as is a prefetch to the host, for which Level Zero has no call.
static ur_result_t append_hint(struct backend_queue *queue, const struct command *command,
                               bool needs_event) {
    const struct hint *hint = &command->hint;
    if (hint->memory.type == UR_USM_TYPE_SHARED && !hint->is_to_host &&
        device_for(queue, &hint->memory) == queue->device) {
        if (queue->waits.events.count > 0) {
            TRY(queue_append_marker(queue, false));
        }
        if (command->kind == COMMAND_PREFETCH) {
            ze.CommandListAppendMemoryPrefetch(queue->list, hint->memory.pointer, hint->size);
        } else {
            append_advice(queue, hint);
        }
        // Only a marker with no wait list waits for the hint, and an in-order queue's last event
        // must cover all of its work.
        if (queue->in_order) {
            queue->follows_latest = false;
        }
    }
    return queue_append_marker(queue, needs_event);
}

ur_result_t queue_append_command(struct backend_queue *queue, const struct command *command,
                                 bool needs_event) {
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return append_launch(queue, &command->launch, needs_event);
    case COMMAND_COPY:
        return append_copy(queue, &command->copy, needs_event);
    case COMMAND_FILL:
        return append_fill(queue, command->fill.to.pointer,
                           command->fill.width * command->fill.height, command->fill.pattern,
                           command->fill.pattern_size);
    case COMMAND_IMAGE_COPY:
        return queue_append_image_copy(queue, command->image_copy, needs_event);
    case COMMAND_SEMAPHORE:
        return queue_append_semaphore(queue, &command->semaphore);
    case COMMAND_HOST_TASK:
        return queue_append_host_task(queue, &command->host_task);
    default:
        return append_hint(queue, command, needs_event);
    }
}
