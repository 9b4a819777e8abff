#include "layers/tracing/timed_queue.h"

#include "layers/tracing/summary.h"
#include "layers/tracing/timeline.h"
#include "util/clock.h"

#include <stdlib.h>

// Asking after every command would double a launch's calls to the driver.
#define COLLECTION_INTERVAL 32
#define MOST_COMMANDS ((size_t)1 << 17)
// Clocks drift apart by some microseconds in this many nanoseconds.
#define CLOCK_LIFETIME 100000000

static const struct hash_table queues = FIXED_HASH_TABLE(10);
static struct timed_queue *_Atomic first;
static _Atomic uint64_t untimed;

struct timed_queue *timed_queue_obtain(ur_queue_handle_t handle) {
    struct timed_queue *queue = hash_table_obtain(&queues, handle, sizeof *queue);
    if (queue && queue->number == 0) {
        queue->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
        while (!atomic_compare_exchange_weak(&first, &queue->next, queue)) {
        }
    }
    return queue;
}

struct timed_queue *timed_queue_find(ur_queue_handle_t handle) {
    return (struct timed_queue *)(void *)hash_table_find(&queues, handle);
}

struct timed_queue *timed_queue_next(struct timed_queue *queue) {
    return queue ? queue->next : first;
}

void timed_queues_count_untimed(void) {
    untimed++;
}

uint64_t timed_queues_take_untimed(void) {
    uint64_t count = atomic_exchange(&untimed, 0);
    for (const struct timed_queue *queue = first; queue; queue = queue->next) {
        count += queue->count;
    }
    return count;
}

static struct command *command_at(const struct timed_queue *queue, size_t index) {
    return &queue->commands[(queue->oldest + index) & (queue->capacity - 1)];
}

static bool read_time(ur_event_handle_t event, ur_profiling_info_t which, uint64_t *time) {
    return tracing.next->Event.pfnGetProfilingInfo(event, which, sizeof *time, time, NULL) ==
           UR_RESULT_SUCCESS;
}

// The quickest of a few readings is the one least disturbed.
static void match_clocks(struct timed_queue *queue) {
    uint64_t quickest = UINT64_MAX;
    for (int attempt = 0; attempt < 3 && !queue->lacks_clock; attempt++) {
        uint64_t device_time = 0;
        uint64_t before = clock_now();
        queue->lacks_clock = tracing.next->Device.pfnGetGlobalTimestamps(
                                 queue->device, &device_time, &(uint64_t){0}) != UR_RESULT_SUCCESS;
        uint64_t after = clock_now();
        if (after - before < quickest) {
            bool is_host_clock = before <= device_time && device_time <= after;
            quickest = after - before;
            queue->clock_offset = is_host_clock ? 0 : before + quickest / 2 - device_time;
            queue->clock_matched = after;
        }
    }
}

static bool move_to_host_clock(struct timed_queue *queue, const struct command *command,
                               uint64_t *start) {
    if (command->submitted > queue->clock_matched + CLOCK_LIFETIME || queue->clock_matched == 0) {
        match_clocks(queue);
    }
    if (queue->lacks_clock) {
        uint64_t queued = 0;
        if (!read_time(command->event, UR_PROFILING_INFO_COMMAND_QUEUED, &queued)) {
            return false;
        }
        queue->clock_offset = command->submitted - queued;
    }
    *start += queue->clock_offset;
    // The match has an error of its own, and nothing runs before it is submitted.
    if ((int64_t)(*start - command->submitted) <= 0) {
        *start = command->submitted + 1;
    }
    return true;
}

static bool record(struct timed_queue *queue, const struct command *command) {
    uint64_t start = 0;
    uint64_t end = 0;
    if (!read_time(command->event, UR_PROFILING_INFO_COMMAND_START, &start) ||
        !read_time(command->event, UR_PROFILING_INFO_COMMAND_END, &end)) {
        return false;
    }
    uint64_t duration = end > start ? end - start : 0;
    if (tracing.mode == TRACE_SUMMARY) {
        summary_add_work(&command->work, command->sampling, duration);
        if (command->work.kernel) {
            sampling_note_duration(&command->work, duration);
        }
    } else if (tracing.mode == TRACE_TIMELINE) {
        if (!move_to_host_clock(queue, command, &start)) {
            return false;
        }
        timeline_add_command(queue, command, start, duration);
    }
    return true;
}

static ur_event_status_t status_of(ur_event_handle_t event) {
    ur_event_status_t status = UR_EVENT_STATUS_ERROR;
    ur_result_t result = tracing.next->Event.pfnGetInfo(
        event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return result == UR_RESULT_SUCCESS ? status : UR_EVENT_STATUS_ERROR;
}

static void release_event(const struct command *command) {
    if (command->shared) {
        atomic_store_explicit(&command->shared->holder, NULL, memory_order_release);
    }
    tracing.next->Event.pfnRelease(command->event);
}

static void collect(struct timed_queue *queue, bool gives_up) {
    if (queue->count == 0) {
        return;
    }
    pthread_mutex_lock(&queue->lock);
    while (queue->count > 0) {
        struct command command = *command_at(queue, 0);
        ur_event_status_t status = status_of(command.event);
        if (queue->count == 0 || command_at(queue, 0)->event != command.event) {
            continue; // A callback that the query ran has collected it.
        }
        if (status != UR_EVENT_STATUS_COMPLETE && status != UR_EVENT_STATUS_ERROR && !gives_up) {
            break;
        }
        queue->oldest++;
        queue->count--;
        if (status != UR_EVENT_STATUS_COMPLETE || !record(queue, &command)) {
            timed_queues_count_untimed();
        }
        release_event(&command);
    }
    if (queue->count == 0 && queue->references == 0) {
        free(queue->commands);
        queue->commands = NULL;
        queue->capacity = 0;
    }
    pthread_mutex_unlock(&queue->lock);
}

void timed_queue_collect(struct timed_queue *queue) {
    collect(queue, false);
}

void timed_queue_release_events(struct timed_queue *queue) {
    collect(queue, true);
}

void timed_queues_release_events(void) {
    for (struct timed_queue *queue = first; queue; queue = queue->next) {
        timed_queue_release_events(queue);
    }
}

static bool grow(struct timed_queue *queue) {
    size_t capacity = queue->capacity > 0 ? 2 * queue->capacity : 4;
    struct command *commands =
        capacity <= MOST_COMMANDS ? malloc(capacity * sizeof *commands) : NULL;
    if (!commands) {
        return false;
    }
    for (size_t i = 0; i < queue->count; i++) {
        commands[i] = *command_at(queue, i);
    }
    free(queue->commands);
    queue->commands = commands;
    queue->capacity = capacity;
    queue->oldest = 0;
    return true;
}

void timed_queue_add(struct timed_queue *queue, const struct command *command) {
    pthread_mutex_lock(&queue->lock);
    if (queue->count % COLLECTION_INTERVAL == 0) {
        timed_queue_collect(queue);
    }
    if (queue->count < queue->capacity || grow(queue)) {
        *command_at(queue, queue->count) = *command;
        queue->count++;
    } else {
        timed_queues_count_untimed();
        release_event(command);
    }
    pthread_mutex_unlock(&queue->lock);
}
