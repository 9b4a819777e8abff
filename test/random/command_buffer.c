// Recording a few operations, with only the sync points that their data needs, and running them.
#include "test/random/operation.h"
#include "test/random/report.h"
#include "test/random/round.h"

enum {
    MOST_OPERATIONS = MOST_ACCESSES / 2
};

struct recorded {
    ur_exp_command_buffer_handle_t handle;
    uint32_t device;
    struct operation operations[MOST_OPERATIONS];
    size_t count;
    ur_event_handle_t first_event; // Of the first operation, or null.
    command_set latest_run;        // The next one follows it unasked.
};

static ur_result_t append(struct round *round, const struct operation *operation,
                          uint32_t sync_count, const ur_exp_command_buffer_sync_point_t *syncs,
                          ur_exp_command_buffer_sync_point_t *sync, ur_event_handle_t *event) {
    ur_exp_command_buffer_handle_t handle = round->recorded->handle;
    const struct region *to = &operation->to;
    const struct region *from = &operation->from;
    size_t size = to->count * WORD;
    if (operation->kind == OPERATION_STIR) {
        operation_set_arguments(operation, round->kernel);
        return urCommandBufferAppendKernelLaunchExp(handle, round->kernel, 1, &(size_t){0},
                                                    &to->count, &(size_t){GROUP_SIZE}, 0, NULL,
                                                    sync_count, syncs, 0, NULL, sync, event, NULL);
    }
    if (!to->buffer && operation->kind == OPERATION_FILL) {
        return urCommandBufferAppendUSMFillExp(handle, to->array->usm + to->start,
                                               &operation->value, WORD, size, sync_count, syncs, 0,
                                               NULL, sync, event, NULL);
    }
    if (!to->buffer) {
        return urCommandBufferAppendUSMMemcpyExp(
            handle, to->array->usm + to->start,
            from->array ? from->array->usm + from->start : operation->host, size, sync_count, syncs,
            0, NULL, sync, event, NULL);
    }
    if (operation->kind == OPERATION_FILL) {
        return urCommandBufferAppendMemBufferFillExp(handle, to->buffer, &operation->value, WORD,
                                                     region_offset(to), size, sync_count, syncs, 0,
                                                     NULL, sync, event, NULL);
    }
    if (operation->kind == OPERATION_COPY) {
        return urCommandBufferAppendMemBufferCopyExp(handle, from->buffer, to->buffer,
                                                     region_offset(from), region_offset(to), size,
                                                     sync_count, syncs, 0, NULL, sync, event, NULL);
    }
    return urCommandBufferAppendMemBufferWriteExp(handle, to->buffer, region_offset(to), size,
                                                  operation->host, sync_count, syncs, 0, NULL, sync,
                                                  event, NULL);
}

static bool conflict(const struct command *a, const struct command *b) {
    bool any = false;
    for (size_t i = 0; i < a->access_count; i++) {
        for (size_t k = 0; k < b->access_count; k++) {
            any |= order_conflict(&a->accesses[i], &b->accesses[k]);
        }
    }
    return any;
}

static void record(struct round *round, uint32_t device) {
    struct recorded *recorded = round->recorded = round_allocate(round, sizeof *recorded);
    *recorded =
        (struct recorded){.device = device, .count = 2 + round_below(round, MOST_OPERATIONS - 1)};
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isInOrder = round_one_in(round, 4)};
    CHECK(urCommandBufferCreateExp(round->setup->context, round->setup->devices[device],
                                   &description, &recorded->handle));
    struct command nodes[MOST_OPERATIONS] = {0};
    ur_exp_command_buffer_sync_point_t syncs[MOST_OPERATIONS];
    for (size_t i = 0; i < recorded->count; i++) {
        struct operation *operation = &recorded->operations[i];
        *operation = operation_choose(round, device, false);
        operation_add_accesses(operation, &nodes[i]);
        ur_exp_command_buffer_sync_point_t needed[MOST_OPERATIONS];
        uint32_t count = 0;
        for (size_t k = i; !description.isInOrder && k-- > 0;) {
            if (!(nodes[i].follows & command_bit((int)k)) && conflict(&nodes[i], &nodes[k])) {
                needed[count++] = syncs[k];
                nodes[i].follows |= nodes[k].follows | command_bit((int)k);
            }
        }
        CHECK(append(round, operation, count, count ? needed : NULL, &syncs[i],
                     i == 0 && round_one_in(round, 3) ? &recorded->first_event : NULL));
    }
    CHECK(urCommandBufferFinalizeExp(recorded->handle));
}

void command_buffer_release(struct round *round) {
    struct recorded *recorded = round->recorded;
    if (!recorded) {
        return;
    }
    for (size_t i = 0; i < recorded->count; i++) {
        operation_deinit(&recorded->operations[i]);
    }
    if (recorded->first_event) {
        CHECK(urEventRelease(recorded->first_event));
    }
    CHECK(urCommandBufferReleaseExp(recorded->handle));
    round->recorded = NULL;
}

// What needs only the first operation may wait for its event alone. That is a command of its own to
// the model, and the rest of the run follows it.
static struct command *split_off_rest(struct round *round, struct command *first) {
    const struct recorded *recorded = round->recorded;
    struct command rest = {.name = "runs of command buffers, past their first event",
                           .queue = first->queue,
                           .follows = order_through(first),
                           .event = first->event};
    for (size_t i = 1; i < recorded->count; i++) {
        operation_add_accesses(&recorded->operations[i], &rest);
    }
    first->access_count = 0;
    operation_add_accesses(&recorded->operations[0], first);
    first->event = recorded->first_event;
    first->is_recorded = true;
    CHECK(urEventRetain(first->event));
    return order_add(round, &rest);
}

void step_command_buffer(struct round *round) {
    struct queue *queue = round_choose_queue(round);
    if (!round->recorded || round_one_in(round, 4)) {
        command_buffer_release(round);
        record(round, queue->device);
    }
    struct recorded *recorded = round->recorded;
    if (recorded->device != queue->device) {
        return;
    }
    struct command wanted = {
        .name = "runs of command buffers", .queue = queue, .follows = recorded->latest_run};
    for (size_t i = 0; i < recorded->count; i++) {
        operation_add_accesses(&recorded->operations[i], &wanted);
        operation_apply(&recorded->operations[i]);
    }
    struct command *command = order_begin(round, wanted);
    CHECK(urEnqueueCommandBufferExp(queue->handle, recorded->handle, ORDER_OF(command)));
    if (recorded->first_event) {
        command = split_off_rest(round, command);
    }
    order_end(round, command);
    recorded->latest_run = order_through(command);
}
