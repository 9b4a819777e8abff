// The life of command buffers and of their nodes, and the nodes' events.
#include "adapters/core/graph/command_buffer.h"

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
    buffer->submitted = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    buffer->description = *description;
    buffer->description.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC;
    buffer->description.pNext = NULL;
    *handle = buffer;
    return UR_RESULT_SUCCESS;
}

struct target node_target(node_t node) {
    return (struct target){.context = node->owner->context,
                           .device = node->owner->device,
                           .member = node->owner->member,
                           .recording = &node->recording};
}

ur_result_t append_begin(struct append *append) {
    append->node = object_create(&node_allocator, HANDLE_EXP_COMMAND_BUFFER_COMMAND);
    if (!append->node) {
        return fail_out_of_memory();
    }
    append->node->owner = append->buffer;
    append->target = node_target(append->node);
    return UR_RESULT_SUCCESS;
}

static void node_destroy(node_t node) {
    ur_context_handle_t context = node->owner->context;
    recording_deinit(&node->recording, context);
    launch_source_destroy(node->launch);
    graph_retire(context, node->native);
    events_drop(&node->waits, 0);
    if (node->event) {
        event_drop(node->event);
    }
    ARRAY_DEINIT(&node->predecessors);
    object_destroy(&node_allocator, &node->object);
}

// The earlier event, if any, goes on standing for the runs so far.
static ur_result_t renew_event(node_t node, ur_command_t type) {
    ur_event_handle_t event = event_create(node->owner->context, EVENT_RECORDED, type);
    if (!event) {
        return fail_out_of_memory();
    }
    if (node->event) {
        event_drop(node->event);
    }
    node->event = event;
    return UR_RESULT_SUCCESS;
}

// The client's reference is the one that the event was made with.
static ur_event_handle_t hand_out_event(node_t node) {
    object_hold(&node->event->object);
    return node->event;
}

static ur_result_t add_predecessors(node_t node, uint32_t index, const struct append *append) {
    if (node->owner->description.isInOrder) {
        if (index > 0) {
            ARRAY_PUSH(&node->predecessors, index - 1);
        }
        return UR_RESULT_SUCCESS;
    }
    for (uint32_t i = 0; i < append->sync_count; i++) {
        if (append->syncs[i] >= index) {
            return fail(UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
                        "sync point %u is of no command in this command buffer, which has %u",
                        append->syncs[i], index);
        }
        ARRAY_PUSH(&node->predecessors, append->syncs[i]);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t place(node_t node, const struct append *append) {
    ur_exp_command_buffer_handle_t buffer = node->owner;
    ASSERT_LOCKED(&buffer->lock);
    uint32_t index = (uint32_t)buffer->nodes.count;
    if (buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "the command buffer is finalized, and takes no more commands");
    }
    if (append->command && !buffer->description.isUpdatable) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "only a command buffer made with isUpdatable gives handles to its commands");
    }
    TRY(add_predecessors(node, index, append));
    if (node->predecessors.failed || !ARRAY_RESERVE(&node->waits, append->wait_count) ||
        !ARRAY_RESERVE(&buffer->nodes, 1)) {
        return fail_out_of_memory();
    }
    for (uint32_t i = 0; i < append->wait_count; i++) {
        object_hold(&append->waits[i]->object);
        node->waits.items[node->waits.count++] = append->waits[i];
    }
    if (append->event) {
        TRY(renew_event(node, append->type));
    }
    buffer->nodes.items[buffer->nodes.count++] = node;
    buffer->has_waits |= append->wait_count > 0;
    if (append->event) {
        buffer->has_events = true;
        *append->event = hand_out_event(node);
    }
    if (append->sync_point) {
        *append->sync_point = index;
    }
    if (append->command) {
        *append->command = node;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t append_end(struct append *append, ur_result_t recorded) {
    node_t node = append->node;
    ur_result_t result = recorded;
    if (result == UR_RESULT_SUCCESS) {
        mutex_lock(&node->owner->lock);
        result = place(node, append);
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
        struct append append = {.buffer = buffer};
        TRY(append_begin(&append));
        TRY(append_end(&append, node_record_draft(append.node, draft)));
    }
    SCOPED_LOCK(&buffer->lock);
    if (buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the command buffer is finalized already");
    }
    TRY(command_buffer_prepare(buffer));
    buffer->is_finalized = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_retain_exp(ur_exp_command_buffer_handle_t buffer) {
    return object_retain(&buffer->object);
}

ur_result_t core_command_buffer_release_exp(ur_exp_command_buffer_handle_t buffer) {
    if (!object_release(&buffer->object)) {
        return UR_RESULT_SUCCESS;
    }
    ur_context_handle_t context = buffer->context;
    command_buffer_forget_ranges(buffer);
    ARRAY_FOR_EACH(node, &buffer->nodes) {
        node_destroy(*node);
    }
    if (buffer->draft) {
        backend_draft_destroy(buffer->device->facts.device, buffer->draft);
    }
    if (buffer->last_run) {
        event_drop(buffer->last_run);
    }
    ARRAY_DEINIT(&buffer->nodes);
    ARRAY_DEINIT(&buffer->commands);
    ARRAY_DEINIT(&buffer->run_commands);
    ARRAY_DEINIT(&buffer->uses);
    ARRAY_DEINIT(&buffer->run_waits);
    pthread_cond_destroy(&buffer->submitted);
    mutex_deinit(&buffer->lock);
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
    ASSERT_LOCKED(&buffer->lock);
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

ur_result_t core_command_buffer_update_signal_event_exp(node_t node, ur_event_handle_t *event) {
    SCOPED_LOCK(&node->owner->lock);
    TRY(command_buffer_check_updatable(node->owner));
    if (!node->event) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the command was appended without an event");
    }
    TRY(renew_event(node, node->event->type));
    *event = hand_out_event(node);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_update_wait_events_exp(node_t node, uint32_t count,
                                                       const ur_event_handle_t *waits) {
    SCOPED_LOCK(&node->owner->lock);
    TRY(command_buffer_check_updatable(node->owner));
    if (count != node->waits.count) {
        return fail(UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST,
                    "the command was appended with %zu events to wait for, and is given %u",
                    node->waits.count, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        object_hold(&waits[i]->object);
        event_drop(node->waits.items[i]);
        node->waits.items[i] = waits[i];
    }
    return UR_RESULT_SUCCESS;
}
