#include "adapters/stream/stream_choice.h"

#include "util/numbers.h"

// A question to the driver costs a third of a launch. So a few streams are opened without one, and
// a choice asks only so often.
#define STREAMS_WITHOUT_QUESTIONS 4
#define QUESTIONS_PER_CHOICE 2
// In a longer run of independent work with no wait, only every so many rounds of the streams ask.
#define CHOICES_THAT_ALL_ASK 64
#define ROUNDS_PER_QUESTION 8
// Each stream needs graphs of its own, so batches keep to the first few.
#define STREAMS_FOR_GRAPHS 4U

// A stream that ends in something that the submission must follow anyway delays it by nothing, and
// saves a stream wait.
static struct queue_stream *stream_to_continue(const struct backend_queue *queue,
                                               const struct submission *submission) {
    for (uint32_t i = submission->wait_count; i-- > 0;) {
        const struct backend_event *wait = submission->waits[i];
        if (queue_owns(queue, wait->stream) && stream_tail(wait->stream) == wait->position) {
            return wait->stream;
        }
    }
    if (submission->after_all) {
        return queue->last_stream;
    }
    if (queue->barrier_stream != NULL &&
        stream_tail(queue->barrier_stream) == queue->barrier_position) {
        return queue->barrier_stream;
    }
    return NULL;
}

static struct queue_stream *find_known_idle(struct backend_queue *queue) {
    for (struct queue_stream *stream = queue->streams, *end = stream + queue->stream_count;
         stream < end; stream++) {
        if (stream_is_known_idle(stream)) {
            queue->last_easy_choice = queue->choice_count;
            return stream;
        }
    }
    return NULL;
}

static struct queue_stream *next_in_turn(struct backend_queue *queue) {
    return &queue->streams[queue->turn++ % queue->stream_count];
}

static struct queue_stream *ask_for_idle(struct backend_queue *queue) {
    bool asks = queue->device->has_semaphore_waits ||
                queue->choice_count - queue->last_easy_choice <= CHOICES_THAT_ALL_ASK ||
                queue->turn / queue->stream_count % ROUNDS_PER_QUESTION == 0;
    for (int i = 0; i < QUESTIONS_PER_CHOICE; i++) {
        struct queue_stream *stream = next_in_turn(queue);
        if (asks || stream->was_busy || stream->blocked_calls > 0) {
            stream->was_busy = !stream_is_idle(stream);
        }
        if (!stream->was_busy) {
            return stream;
        }
    }
    return NULL;
}

// The stream that has been busy for longest is the likeliest to stay so.
static struct queue_stream *choose_among_busy(struct backend_queue *queue) {
    const struct queue_stream *oldest = queue->streams;
    for (uint32_t i = 1; i < MAX_STREAMS; i++) {
        oldest = queue->streams[i].busy_since < oldest->busy_since ? &queue->streams[i] : oldest;
    }
    struct queue_stream *stream = &queue->streams[queue->choice_count % (MAX_STREAMS - 1)];
    return stream < oldest ? stream : stream + 1;
}

static ur_result_t choose_for_independent_work(struct backend_queue *queue,
                                               struct queue_stream **chosen) {
    queue->choice_count++;
    struct queue_stream *stream = find_known_idle(queue);
    if (stream == NULL && queue->stream_count >= STREAMS_WITHOUT_QUESTIONS) {
        stream = ask_for_idle(queue);
    }
    if (stream == NULL && queue->stream_count == MAX_STREAMS) {
        *chosen = choose_among_busy(queue);
        return UR_RESULT_SUCCESS;
    }
    if (stream == NULL) {
        TRY(queue_add_stream(queue));
        stream = &queue->streams[queue->stream_count - 1];
    }
    stream->busy_since = queue->choice_count;
    stream->was_busy = false;
    *chosen = stream;
    return UR_RESULT_SUCCESS;
}

ur_result_t stream_choose(struct backend_queue *queue, const struct submission *submission,
                          struct queue_stream **stream) {
    struct queue_stream *exposed = atomic_load_explicit(&queue->exposed, memory_order_relaxed);
    *stream = exposed != NULL ? exposed : stream_to_continue(queue, submission);
    if (*stream == NULL) {
        TRY(choose_for_independent_work(queue, stream));
    }
    queue->last_stream = *stream;
    return UR_RESULT_SUCCESS;
}

static ur_result_t find_idle_for_graph(struct backend_queue *queue, struct queue_stream **found) {
    struct queue_stream *end = queue->streams + size_min(queue->stream_count, STREAMS_FOR_GRAPHS);
    for (int may_ask = 0; may_ask <= 1; may_ask++) {
        for (*found = queue->streams; *found < end; ++*found) {
            if (may_ask ? stream_is_idle(*found) : stream_is_known_idle(*found)) {
                return UR_RESULT_SUCCESS;
            }
        }
    }
    *found = queue->stream_count < STREAMS_FOR_GRAPHS ? end : NULL;
    return *found != NULL ? queue_add_stream(queue) : UR_RESULT_SUCCESS;
}

ur_result_t stream_choose_for_graph(struct backend_queue *queue, struct queue_stream **stream) {
    *stream = stream_to_continue(queue, &(struct submission){0});
    if (*stream == NULL) {
        TRY(find_idle_for_graph(queue, stream));
    }
    if (*stream != NULL) {
        (*stream)->busy_since = ++queue->choice_count;
        (*stream)->was_busy = true;
        queue->last_stream = *stream;
    }
    return UR_RESULT_SUCCESS;
}
