#include "tools/bench/sweep.h"

#include "util/clock.h"

#include <string.h>

void sweep_start(struct sweep_turn *turn) {
    turn->start = clock_now();
}

void sweep_stop(struct sweep_turn *turn) {
    turn->seconds = (double)(clock_now() - turn->start) * 1e-9;
}

ur_result_t sweep_add_queues(struct sweep_turn *turn, size_t count, ur_queue_flags_t flags) {
    if (!ARRAY_RESERVE(&turn->queues, count)) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i < count; i++, turn->queues.count++) {
        TRY(runtime_make_queue(turn->runtime, flags, &turn->queues.items[turn->queues.count]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t sweep_add_kernels(struct sweep_turn *turn, size_t count) {
    if (!ARRAY_RESERVE(&turn->kernels, count)) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i < count; i++, turn->kernels.count++) {
        TRY(runtime_make_kernel(turn->runtime, "mark", &turn->kernels.items[turn->kernels.count]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t sweep_add_events(struct sweep_turn *turn, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&turn->events, NULL);
    }
    return turn->events.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t sweep_add_allocations(struct sweep_turn *turn, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&turn->allocations, NULL);
    }
    return turn->allocations.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t sweep_make_command_buffer(struct sweep_turn *turn) {
    struct runtime *runtime = turn->runtime;
    if (!runtime->base.record) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "it has no command buffers");
    }
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
    return CALL(runtime, urCommandBufferCreateExp, runtime->context, runtime->device, &description,
                &turn->commands);
}

struct marking sweep_marking(const struct sweep_turn *turn, ur_queue_handle_t queue, size_t cell) {
    return (struct marking){.queue = queue, .kernel = turn->kernel, .cells = turn->cells + cell};
}

ur_result_t sweep_finish_queues(struct sweep_turn *turn) {
    ARRAY_FOR_EACH(queue, &turn->queues) {
        TRY(CALL(turn->runtime, urQueueFinish, *queue));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t sweep_mark_on_each_queue(struct sweep_turn *turn) {
    for (size_t i = 0; i < turn->queues.count; i++) {
        TRY(runtime_mark(turn->runtime, sweep_marking(turn, turn->queues.items[i], i)));
    }
    return sweep_finish_queues(turn);
}

ur_result_t sweep_read_cells(struct sweep_turn *turn) {
    memset(turn->pageable, 0xEE, turn->size);
    return CALL(turn->runtime, urEnqueueUSMMemcpy, turn->queue, true, turn->pageable, turn->cells,
                turn->size, 0, NULL, NULL);
}

ur_result_t sweep_check_cells(struct sweep_turn *turn, size_t count, uint32_t times) {
    TRY(sweep_read_cells(turn));
    const uint32_t *cells = (const uint32_t *)turn->pageable;
    uint32_t difference = 0;
    for (size_t i = 0; i < turn->size / sizeof *cells; i++) {
        difference |= cells[i] ^ (i < count ? times : 0);
    }
    return difference == 0 ? UR_RESULT_SUCCESS
                           : trial_fail_check("not every item ran once, and in order");
}

// A GPU takes a while to turn to this process from the other, which the launch is for.
static ur_result_t begin(struct sweep_turn *turn) {
    struct runtime *runtime = turn->runtime;
    TRY(runtime_make_kernel(runtime, "mark", &turn->kernel));
    TRY(runtime_mark(runtime, sweep_marking(turn, turn->queue, 0)));
    memset(turn->pageable, 0, turn->size);
    TRY(runtime->base.fill(&runtime->base, turn->cells, &(uint32_t){0}, sizeof(uint32_t),
                           turn->size));
    return CALL(runtime, urQueueFinish, turn->queue);
}

static void end(struct sweep_turn *turn) {
    struct runtime *runtime = turn->runtime;
    runtime->urQueueFinish(turn->queue);
    ARRAY_FOR_EACH(event, &turn->events) {
        RELEASE(runtime, urEventRelease, *event);
    }
    ARRAY_FOR_EACH(queue, &turn->queues) {
        RELEASE(runtime, urQueueFinish, *queue);
        RELEASE(runtime, urQueueRelease, *queue);
    }
    RELEASE(runtime, urCommandBufferReleaseExp, turn->commands);
    ARRAY_FOR_EACH(kernel, &turn->kernels) {
        RELEASE(runtime, urKernelRelease, *kernel);
    }
    RELEASE(runtime, urKernelRelease, turn->kernel);
    ARRAY_FOR_EACH(memory, &turn->allocations) {
        if (*memory) {
            runtime->urUSMFree(runtime->context, *memory);
        }
    }
    ARRAY_DEINIT(&turn->events);
    ARRAY_DEINIT(&turn->queues);
    ARRAY_DEINIT(&turn->kernels);
    ARRAY_DEINIT(&turn->allocations);
}

ur_result_t sweep_take_turn(struct trial *trial, double *seconds) {
    const struct sweep_case *swept = (const struct sweep_case *)trial->operation;
    struct runtime *runtime = (struct runtime *)trial->implementation;
    struct sweep_turn turn = {
        .runtime = runtime,
        .count = trial->size / swept->bytes_each,
        .variant = swept->operation.variant,
        .cells = trial->device_memory[0],
        .pageable = trial->host_memory,
        .size = trial->size,
        .queue = runtime->queues[0],
    };
    ur_result_t result = begin(&turn);
    if (result == UR_RESULT_SUCCESS) {
        result = swept->run(&turn);
    }
    end(&turn);
    *seconds = turn.seconds;
    return result;
}
