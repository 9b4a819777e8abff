// The life of command buffers and of their nodes, and the nodes' events.
#include "adapters/core/graph/command_buffer.h"

#include "adapters/core/schedule/recorded_event.h"

#include <string.h>

static struct object_allocator command_buffer_allocator =
    OBJECT_ALLOCATOR_OF(struct ur_exp_command_buffer_handle_t_);
static struct object_allocator node_allocator =
    OBJECT_ALLOCATOR_OF(struct ur_exp_command_buffer_command_handle_t_);

ur_result_t core_command_buffer_create_exp(ur_context_handle_t context, ur_device_handle_t device,
                                           const ur_exp_command_buffer_desc_t *description,
                                           ur_exp_command_buffer_handle_t *handle) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    ur_exp_command_buffer_handle_t buffer =
        object_create(&command_buffer_allocator, HANDLE_EXP_COMMAND_BUFFER);
    if (!buffer) {
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    buffer->context = context;
    buffer->device = device;
    buffer->member = member;
    buffer->description = *description;
    buffer->description.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC;
    buffer->description.pNext = NULL;
    *handle = buffer;
    return UR_RESULT_SUCCESS;
}

ur_result_t node_create(ur_exp_command_buffer_handle_t owner, node_t *created) {
    node_t node = object_create(&node_allocator, HANDLE_EXP_COMMAND_BUFFER_COMMAND);
    if (!node) {
        return fail_out_of_memory();
    }
    node->owner = owner;
    node->recorder.context = owner->context;
    node->recorder.device = owner->device;
    node->recorder.member = owner->member;
    node->recorder.recording = &node->recording;
    *created = node;
    return UR_RESULT_SUCCESS;
}

static void hold_waits(node_t node) {
    TEXT_FOR_EACH(ur_event_handle_t, wait, &node->waits) {
        object_hold(&(*wait)->object);
    }
}

static void drop_waits(node_t node) {
    TEXT_FOR_EACH(ur_event_handle_t, wait, &node->waits) {
        event_drop(*wait);
    }
}

static void node_destroy(node_t node) {
    ur_context_handle_t context = node->owner->context;
    recording_deinit(&node->recording, context);
    launch_source_destroy(node->launch);
    graph_retire(context, node->native);
    drop_waits(node);
    if (node->signal) {
        event_drop(node->signal);
    }
    text_deinit(&node->waits);
    text_deinit(&node->predecessors);
    object_destroy(&node_allocator, &node->object);
}

// The earlier signal, if any, goes on standing for the runs so far.
static ur_result_t renew_signal(node_t node, ur_command_t type) {
    ur_event_handle_t signal = signal_create(node->owner->context, type);
    if (!signal) {
        return fail_out_of_memory();
    }
    if (node->signal) {
        event_drop(node->signal);
    }
    node->signal = signal;
    return UR_RESULT_SUCCESS;
}

// The client's reference is the one that the signal was made with.
static ur_event_handle_t hand_out_signal(node_t node) {
    object_hold(&node->signal->object);
    return node->signal;
}

static ur_result_t add_predecessors(node_t node, uint32_t index,
                                    const struct placement *placement) {
    if (node->owner->description.isInOrder) {
        if (index > 0) {
            text_append(&node->predecessors, &(uint32_t){index - 1}, sizeof index);
        }
        return UR_RESULT_SUCCESS;
    }
    for (uint32_t i = 0; i < placement->sync_count; i++) {
        if (placement->syncs[i] >= index) {
            return fail(UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
                        "sync point %u is of no command in this command buffer, which has %u",
                        placement->syncs[i], index);
        }
        text_append(&node->predecessors, &placement->syncs[i], sizeof index);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t place(node_t node, const struct placement *placement) {
    ur_exp_command_buffer_handle_t buffer = node->owner;
    uint32_t index = buffer->nodes.size / sizeof(node_t);
    if (buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "the command buffer is finalized, and takes no more commands");
    }
    if (placement->command && !buffer->description.isUpdatable) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "only a command buffer made with isUpdatable gives handles to its commands");
    }
    TRY(add_predecessors(node, index, placement));
    if (placement->wait_count > 0) {
        text_append(&node->waits, (const void *)placement->waits,
                    placement->wait_count * sizeof(ur_event_handle_t));
        hold_waits(node);
    }
    if (node->predecessors.failed || node->waits.failed) {
        return fail_out_of_memory();
    }
    if (placement->event) {
        TRY(renew_signal(node, placement->type));
    }
    text_append(&buffer->nodes, (const void *)&node, sizeof(node_t));
    if (buffer->nodes.failed) {
        buffer->nodes.failed = false;
        return fail_out_of_memory();
    }
    buffer->has_waits |= placement->wait_count > 0;
    if (placement->event) {
        buffer->has_signals = true;
        *placement->event = hand_out_signal(node);
    }
    if (placement->sync_point) {
        *placement->sync_point = index;
    }
    if (placement->command) {
        *placement->command = node;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t node_append(node_t node, const struct placement *placement, ur_result_t recorded) {
    ur_result_t result = recorded;
    if (result == UR_RESULT_SUCCESS) {
        mutex_lock(&node->owner->lock);
        result = place(node, placement);
        mutex_unlock(&node->owner->lock);
    }
    if (result != UR_RESULT_SUCCESS) {
        node_destroy(node);
    }
    return result;
}

ur_result_t core_command_buffer_finalize_exp(ur_exp_command_buffer_handle_t buffer) {
    mutex_lock(&buffer->lock);
    ur_native_handle_t draft = buffer->draft;
    mutex_unlock(&buffer->lock);
    if (draft) {
        TRY(command_buffer_append_draft(buffer, draft, &(struct placement){0}));
    }
    mutex_lock(&buffer->lock);
    ur_result_t result = buffer->is_finalized ? fail(UR_RESULT_ERROR_INVALID_OPERATION,
                                                     "the command buffer is finalized already")
                                              : command_buffer_prepare(buffer);
    buffer->is_finalized |= result == UR_RESULT_SUCCESS;
    mutex_unlock(&buffer->lock);
    return result;
}

ur_result_t core_command_buffer_retain_exp(ur_exp_command_buffer_handle_t buffer) {
    return object_retain(&buffer->object);
}

ur_result_t core_command_buffer_release_exp(ur_exp_command_buffer_handle_t buffer) {
    if (!object_release(&buffer->object)) {
        return UR_RESULT_SUCCESS;
    }
    ur_context_handle_t context = buffer->context;
    graph_retire(context, buffer->graph);
    TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
        node_destroy(*node);
    }
    if (buffer->draft) {
        backend_draft_destroy(buffer->device->facts.device, buffer->draft);
    }
    if (buffer->last_run) {
        event_drop(buffer->last_run);
    }
    text_deinit(&buffer->nodes);
    text_deinit(&buffer->commands);
    text_deinit(&buffer->uses);
    text_deinit(&buffer->run_waits);
    object_destroy(&command_buffer_allocator, &buffer->object);
    context_drop(context);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_get_info_exp(ur_exp_command_buffer_handle_t buffer,
                                             ur_exp_command_buffer_info_t query,
                                             const struct reply *reply) {
    switch (query) {
    case UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&buffer->object));
    case UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR:
        return reply_bytes(reply, &buffer->description, sizeof buffer->description);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t command_buffer_check_updatable(ur_exp_command_buffer_handle_t buffer) {
    if (!buffer->description.isUpdatable) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "the command buffer was made without isUpdatable");
    }
    if (!buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "a command buffer is finalized before it is updated");
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t update_signal(node_t node, ur_event_handle_t *event) {
    TRY(command_buffer_check_updatable(node->owner));
    if (!node->signal) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the command was appended without an event");
    }
    TRY(renew_signal(node, node->signal->type));
    *event = hand_out_signal(node);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_update_signal_event_exp(node_t node, ur_event_handle_t *event) {
    mutex_lock(&node->owner->lock);
    ur_result_t result = update_signal(node, event);
    mutex_unlock(&node->owner->lock);
    return result;
}

static ur_result_t update_waits(node_t node, uint32_t count, const ur_event_handle_t *waits) {
    TRY(command_buffer_check_updatable(node->owner));
    if (count * sizeof(ur_event_handle_t) != node->waits.size) {
        return fail(UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST,
                    "the command was appended with %zu events to wait for, and is given %u",
                    node->waits.size / sizeof(ur_event_handle_t), count);
    }
    if (count > 0) {
        drop_waits(node);
        memcpy(node->waits.data, (const void *)waits, node->waits.size);
        hold_waits(node);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_update_wait_events_exp(node_t node, uint32_t count,
                                                       const ur_event_handle_t *waits) {
    mutex_lock(&node->owner->lock);
    ur_result_t result = update_waits(node, count, waits);
    mutex_unlock(&node->owner->lock);
    return result;
}
