#include "adapters/stream/held_steps.h"

#include "adapters/stream/idleness.h"
#include "adapters/stream/order.h"
#include "adapters/stream/stream_choice.h"

struct start {
    struct held_steps *held;
    struct backend_queue *queue;
    int status;        // Nothing more is started after a failure.
    unsigned outcomes; // A bit for each that a cut has had.
};

// Whether anybody but the batch still has the step's event.
static bool is_wanted(const struct held_steps *held, uint32_t index) {
    return held->events[index] != NULL && held->events[index]->owners > 1;
}

static struct cached_sequence *provide_graph(struct start *start, struct steps steps) {
    if (start->status != DRIVER_SUCCESS) {
        return NULL;
    }
    enum hold_outcome outcome;
    struct cached_sequence *graph = graph_cache_provide(&start->held->graphs, start->queue,
                                                        start->held->stream, steps, &outcome);
    start->outcomes |= 1U << outcome;
    return graph;
}

static void run(struct start *start, const struct step *step, struct queue_stream *stream) {
    if (start->status == DRIVER_SUCCESS) {
        start->status = step_run(step, stream->handle);
    }
}

static void record(struct start *start, struct backend_event *event) {
    if (start->status == DRIVER_SUCCESS) {
        start->status = driver.event_record(event->end, event->stream->handle);
    }
}

struct cut {
    struct steps steps;
    struct backend_event *event; // Of its last step, or null.
    struct cached_sequence *graph;
};

// The chain is cut after each step whose event is wanted, so that no event waits for a later step.
// All cuts get their graphs first, while the device may still be idle.
static void start_chain(struct start *start) {
    struct held_steps *held = start->held;
    struct cut cuts[PIECE_MAX_STEPS];
    struct cut *end = cuts;
    for (uint32_t first = 0, last = 0; last < held->sequence.count; last++) {
        struct backend_event *event = is_wanted(held, last) ? held->events[last] : NULL;
        if (event != NULL || last + 1 == held->sequence.count) {
            struct steps steps = {held->sequence.steps + first, last + 1 - first, false};
            *end++ = (struct cut){steps, event, provide_graph(start, steps)};
            first = last + 1;
        }
    }
    for (const struct cut *cut = cuts; cut < end; cut++) {
        if (start->status == DRIVER_SUCCESS &&
            !graph_cache_run(cut->graph, held->stream, cut->steps)) {
            for (uint32_t i = 0; i < cut->steps.count; i++) {
                run(start, &cut->steps.items[i], held->stream);
            }
        }
        if (cut->event != NULL) {
            record(start, cut->event);
        }
        stream_advance(held->stream, cut->steps.count);
    }
}

// Where no other stream can be had, the batch's own still gives the right order.
static void run_alone(struct start *start, const struct step *step, struct backend_event *event) {
    static const struct submission independent;
    struct queue_stream *stream;
    if (start->status != DRIVER_SUCCESS ||
        stream_choose(start->queue, &independent, &stream) != UR_RESULT_SUCCESS ||
        order_wait(start->queue, stream, &independent) != UR_RESULT_SUCCESS) {
        stream = start->held->stream;
    }
    run(start, step, stream);
    if (event != NULL) {
        event->stream = stream;
        record(start, event);
        event->position = stream_tail(stream) + 1;
    }
    stream_advance(stream, 1);
}

// A graph ends only with its last branch, so a step whose event is wanted stays out of it.
static void start_independent(struct start *start) {
    struct held_steps *held = start->held;
    uint32_t count = held->sequence.count;
    bool has_event[PIECE_MAX_STEPS];
    struct step eventless[PIECE_MAX_STEPS];
    struct steps branches = {eventless, 0, true};
    for (uint32_t i = 0; i < count; i++) {
        has_event[i] = is_wanted(held, i);
        if (!has_event[i]) {
            eventless[branches.count++] = held->sequence.steps[i];
        }
    }
    bool is_graph = graph_cache_run(provide_graph(start, branches), held->stream, branches);
    stream_advance(held->stream, count);
    for (uint32_t i = 0; i < count; i++) {
        if (has_event[i] || !is_graph) {
            run_alone(start, &held->sequence.steps[i], has_event[i] ? held->events[i] : NULL);
        }
    }
}

// Holding was useless only if no cut has a graph, or will have.
static enum hold_outcome sum_up(unsigned outcomes) {
    if (outcomes & 1U << HOLD_HAS_BUILT) {
        return HOLD_HAS_BUILT;
    }
    return outcomes == 1U << HOLD_WAS_USELESS ? HOLD_WAS_USELESS : HOLD_HAS_PAID;
}

int held_steps_start(struct held_steps *held, struct backend_queue *queue,
                     enum hold_outcome *outcome) {
    struct start start = {held, queue, device_activate(queue->device), 0};
    idleness_begin_giving(queue->device, &queue->is_starting_batch);
    if (held->are_independent && held->sequence.count > 1) {
        start_independent(&start);
    } else {
        start_chain(&start);
    }
    idleness_end_giving(&queue->is_starting_batch);
    // As in stream_settle, waits at exit must get past a driver that has shut down.
    int status = start.status == DRIVER_SHUT_DOWN ? DRIVER_SUCCESS : start.status;
    for (uint32_t i = 0; i < held->sequence.count; i++) {
        struct backend_event *event = held->events[i];
        if (event != NULL) {
            event->failure = status;
            atomic_store_explicit(&event->is_deferred, false, memory_order_release);
            backend_event_release(event);
        }
    }
    sequence_clear(&held->sequence);
    *outcome = sum_up(start.outcomes);
    return status;
}
