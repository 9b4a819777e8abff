// A run of a command buffer, which is one submission.
#include "adapters/core/buffer.h"
#include "adapters/core/command_buffer.h"
#include "adapters/core/signal_event.h"
#include "adapters/core/virtual_memory.h"

// The client's waits, those of the nodes, and the previous run, which this one must not overlap.
static ur_result_t gather_waits(ur_exp_command_buffer_handle_t buffer, struct order *order) {
    struct text *waits = &buffer->run_waits;
    waits->size = 0;
    if (order->wait_count > 0) {
        text_append(waits, (const void *)order->waits,
                    order->wait_count * sizeof(ur_event_handle_t));
    }
    if (buffer->last_run && event_known_state(buffer->last_run) == EVENT_PENDING) {
        text_append(waits, (const void *)&buffer->last_run, sizeof(ur_event_handle_t));
    }
    if (buffer->has_waits) {
        TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
            TEXT_FOR_EACH(ur_event_handle_t, wait, &(*node)->waits) {
                text_append(waits, (const void *)wait, sizeof(ur_event_handle_t));
            }
        }
    }
    if (waits->failed) {
        text_finish(waits);
        return fail_out_of_memory();
    }
    order->waits = (const ur_event_handle_t *)waits->data;
    order->wait_count = waits->size / sizeof(ur_event_handle_t);
    return UR_RESULT_SUCCESS;
}

static ur_result_t migrate_buffers(ur_exp_command_buffer_handle_t buffer, ur_queue_handle_t queue,
                                   const struct order *order) {
    TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
        TEXT_FOR_EACH(struct recorded_buffer, use, &(*node)->recording.buffers) {
            struct operand recorded_already;
            TRY(buffer_store_place(use->buffer->store, queue, order, use->is_written,
                                   &recorded_already));
        }
    }
    return UR_RESULT_SUCCESS;
}

static void note_run(ur_exp_command_buffer_handle_t buffer, ur_event_handle_t run) {
    if (buffer->last_run) {
        event_drop(buffer->last_run);
    }
    object_hold(&run->object);
    buffer->last_run = run;
    if (buffer->has_signals) {
        TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
            if ((*node)->signal) {
                signal_follow((*node)->signal, run);
            }
        }
    }
}

static ur_result_t submit_run(ur_exp_command_buffer_handle_t buffer, ur_queue_handle_t queue,
                              struct order *order) {
    if (!buffer->is_finalized) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "a command buffer is finalized before it is enqueued");
    }
    if (virtual_has_reservations(buffer->context)) {
        TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
            TRY(virtual_check_commands(buffer->context, &(*node)->recording.commands));
        }
    }
    TRY(command_buffer_prepare(buffer));
    TRY(gather_waits(buffer, order));
    if (buffer->context->member_count > 1) {
        TRY(migrate_buffers(buffer, queue, order));
    }
    if (buffer->graph) {
        struct command launch = {.kind = COMMAND_GRAPH, .graph = buffer->graph->backend};
        TRY(queue_submit(queue, order, &launch, 1));
    } else {
        TRY(queue_submit(queue, order, (const struct command *)buffer->commands.data,
                         buffer->commands.size / sizeof(struct command)));
    }
    note_run(buffer, *order->event);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_enqueue_command_buffer_exp(ur_queue_handle_t queue,
                                            ur_exp_command_buffer_handle_t buffer,
                                            uint32_t wait_count, const ur_event_handle_t *waits,
                                            ur_event_handle_t *wanted) {
    if (queue->context != buffer->context || queue->device != buffer->device) {
        return fail(UR_RESULT_ERROR_INVALID_QUEUE,
                    "the queue is not of the context and device that the command buffer was made "
                    "for");
    }
    ur_event_handle_t run;
    ur_event_handle_t *event = &run;
    struct order order = ORDER(UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP);
    pthread_mutex_lock(&buffer->lock);
    ur_result_t result = submit_run(buffer, queue, &order);
    pthread_mutex_unlock(&buffer->lock);
    TRY(result);
    if (!wanted) {
        return core_event_release(run);
    }
    *wanted = run;
    return UR_RESULT_SUCCESS;
}
