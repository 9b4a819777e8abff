#include "layers/tracing/timeline.h"

#include "layers/tracing/crash_recovery.h"
#include "layers/tracing/identity.h"
#include "layers/tracing/output.h"
#include "layers/tracing/print.h"
#include "layers/tracing/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

// Above every real thread's id.
#define FIRST_QUEUE_TRACK 10000000U
#define MOST_TRACKS_OF_A_QUEUE 256
// Room for an event's fixed text and numbers, with the name of a function.
#define LONGEST_CALL 512

static unsigned timeline_number;
static pid_t process;

#define PUT(place, literal) ((char *)mempcpy(place, literal, sizeof(literal) - 1))

// Every call pays for these, and printf alone would cost more than all the rest.
static char *put_three_digits(char *place, uint32_t value) {
    place[0] = (char)('0' + value / 100);
    place[1] = (char)('0' + value / 10 % 10);
    place[2] = (char)('0' + value % 10);
    return place + 3;
}

static char *put_number(char *place, uint64_t value) {
    if (value >= 1000) {
        return put_three_digits(put_number(place, value / 1000), (uint32_t)(value % 1000));
    }
    if (value >= 100) {
        return put_three_digits(place, (uint32_t)value);
    }
    if (value >= 10) {
        *place++ = (char)('0' + value / 10);
    }
    *place = (char)('0' + value % 10);
    return place + 1;
}

static char *put_microseconds(char *place, uint64_t nanoseconds) {
    place = put_number(place, nanoseconds / 1000);
    *place = '.';
    return put_three_digits(place + 1, (uint32_t)(nanoseconds % 1000));
}

static char *put_opening(char *place, char phase, unsigned track) {
    place = PUT(place, "{\"ph\":\"");
    *place++ = phase;
    place = put_number(PUT(place, "\",\"pid\":"), (uint64_t)process);
    place = put_number(PUT(place, ",\"tid\":"), track);
    return PUT(place, ",\"ts\":");
}

// Adds an event as far as its time.
static void open_event(struct text *text, char phase, unsigned track, uint64_t time) {
    char event[LONGEST_CALL];
    char *end = put_microseconds(put_opening(event, phase, track), time - tracing.origin);
    text_append(text, event, (size_t)(end - event));
}

// Takes `name`.
static void add_name(struct text *text, const char *kind, unsigned track, struct text *name) {
    open_event(text, 'M', track, tracing.origin);
    text_format(text, ",\"name\":\"%s\",\"args\":{\"name\":", kind);
    text_add_json(text, text_string(name));
    text_add(text, "}},\n");
    text_deinit(name);
}

void timeline_start(void) {
    timeline_number++;
    process = getpid();
    long rank = identity_rank();
    struct text host = {0};
    identity_add_host(&host);

    struct text text = {0};
    text_add(&text, "[\n");
    open_event(&text, 'M', (unsigned)process, tracing.origin);
    text_format(&text,
                ",\"name\":\"yoke_trace\",\"args\":{\"format\":%d,\"run\":", TRACE_FORMAT_VERSION);
    identity_add_run(&text);
    text_format(&text, ",\"origin_ns\":%" PRIu64 ",\"host\":", tracing.origin);
    text_add_json(&text, text_string(&host));
    struct text name = {0};
    text_add(&name, program_invocation_short_name);
    if (rank >= 0) {
        text_format(&text, ",\"rank\":%ld", rank);
        text_format(&name, ", rank %ld", rank);
    }
    text_add(&text, "}},\n");
    text_format(&name, " on %s", text_string(&host));
    add_name(&text, "process_name", (unsigned)process, &name);
    if (!text.failed) {
        line_buffer_bypass(text.data, text.size);
    }
    text_deinit(&text);
    text_deinit(&host);
}

static void write_scratch(struct thread *thread) {
    if (thread->scratch.failed) {
        text_deinit(&thread->scratch);
    } else {
        line_buffer_add(&thread->buffer, thread->scratch.data, thread->scratch.size);
        thread->scratch.size = 0;
    }
}

__attribute__((noinline)) static void introduce(struct thread *thread) {
    if (thread->timeline != timeline_number) {
        line_buffer_open(&thread->buffer);
    }
    thread->timeline = timeline_number;
    thread->named_timeline = timeline_number;
    thread->opening_millisecond = 0;
    char own_name[16] = "";
    pthread_getname_np(pthread_self(), own_name, sizeof own_name);
    struct text name = {0};
    text_format(&name, "host thread %s", own_name);
    add_name(&thread->scratch, "thread_name", (unsigned)thread->id, &name);
    write_scratch(thread);
}

static struct thread *writing_thread(void) {
    struct thread *thread = thread_current();
    if (thread && thread->named_timeline != timeline_number) {
        introduce(thread);
    }
    return thread;
}

static char *put_call_opening(char *place, struct thread *thread, uint64_t time) {
    uint64_t millisecond = time / 1000000;
    if (millisecond != thread->opening_millisecond || millisecond == 0) {
        char *end = put_opening(thread->call_opening, 'X', (unsigned)thread->id);
        end = millisecond > 0 ? put_number(end, millisecond) : end;
        thread->call_opening_size = (size_t)(end - thread->call_opening);
        thread->opening_millisecond = millisecond;
    }
    memcpy(place, thread->call_opening, sizeof thread->call_opening);
    place += thread->call_opening_size;
    if (millisecond == 0) {
        return put_microseconds(place, time);
    }
    uint32_t rest = (uint32_t)(time % 1000000);
    return put_three_digits(PUT(put_three_digits(place, rest / 1000), "."), rest % 1000);
}

void timeline_add_call(const struct call *call) {
    struct thread *thread = writing_thread();
    if (!thread) {
        return;
    }
    char event[LONGEST_CALL];
    char *place = put_call_opening(event, thread, call->begin - tracing.origin);
    place = put_microseconds(PUT(place, ",\"dur\":"), call->end - call->begin);
    place = mempcpy(PUT(place, ",\"name\":\""), print_function_name(call->function),
                    print_functions[call->function].name_length);
    if (call->result == UR_RESULT_SUCCESS) {
        place = PUT(place, "\"},\n");
        line_buffer_add(&thread->buffer, event, (size_t)(place - event));
        return;
    }
    text_append(&thread->scratch, event, (size_t)(place - event));
    text_add(&thread->scratch, "\",\"args\":{\"result\":\"");
    print_result(&thread->scratch, call->result);
    text_add(&thread->scratch, "\"}},\n");
    write_scratch(thread);
}

static void name_track(struct text *text, const struct timed_queue *queue,
                       const struct track *track) {
    char device[256] = "";
    tracing.next->Device.pfnGetInfo(queue->device, UR_DEVICE_INFO_NAME, sizeof device - 1, device,
                                    NULL);
    struct text name = {0};
    text_format(&name, "queue %u", queue->number);
    if (queue->tracks.count > 1) {
        text_format(&name, ", lane %zu", queue->tracks.count);
    }
    text_format(&name, ": %s", device);
    add_name(text, "thread_name", track->id, &name);
}

static struct track *choose_track(struct text *text, struct timed_queue *queue, uint64_t start) {
    static atomic_uint track_count;
    struct track *soonest = NULL;
    ARRAY_FOR_EACH(track, &queue->tracks) {
        if (track->free_from <= start) {
            return track;
        }
        soonest = !soonest || track->free_from < soonest->free_from ? track : soonest;
    }
    if (queue->tracks.count == MOST_TRACKS_OF_A_QUEUE ||
        !ARRAY_PUSH(&queue->tracks, (struct track){.id = FIRST_QUEUE_TRACK + track_count++})) {
        return soonest;
    }
    struct track *added = &queue->tracks.items[queue->tracks.count - 1];
    name_track(text, queue, added);
    return added;
}

static void add_details(struct text *text, const struct work *work) {
    if (work->kernel) {
        text_add(text, "\",\"cat\":\"kernel\",\"args\":{\"global\":\"");
        work_add_size(text, work, work->global_size);
        text_add(text, "\",\"group\":\"");
        work_add_size(text, work, work->group_size);
        text_add(text, "\"}},\n");
    } else if (work->destination != MEMORY_NONE) {
        text_format(text, "\",\"cat\":\"%s\",\"args\":{\"bytes\":%" PRIu64 "}},\n",
                    work->source == MEMORY_NONE ? "fill" : "copy", work->bytes);
    } else {
        text_add(text, "\",\"cat\":\"command\"},\n");
    }
}

// The track's id and its count make an id that needs no counter shared between queues. As a
// hexadecimal string it keeps all its digits in JavaScript.
static void close_arrow(struct text *text, const struct track *track) {
    char rest[LONGEST_CALL];
    char *place = PUT(rest, ",\"name\":\"submit\",\"cat\":\"submit\",\"id\":\"0x");
    uint64_t id = (uint64_t)(track->id - FIRST_QUEUE_TRACK + 1) << 36 | track->commands;
    for (int shift = (63 - __builtin_clzll(id)) / 4 * 4; shift >= 0; shift -= 4) {
        *place++ = "0123456789abcdef"[id >> shift & 0xF];
    }
    place = PUT(place, "\"},\n");
    text_append(text, rest, (size_t)(place - rest));
}

void timeline_add_command(struct timed_queue *queue, const struct command *command, uint64_t start,
                          uint64_t duration) {
    struct thread *thread = writing_thread();
    struct track *track = thread ? choose_track(&thread->scratch, queue, start) : NULL;
    if (!track) {
        return;
    }
    track->free_from = start + duration;
    track->commands++;

    struct text *text = &thread->scratch;
    char length[LONGEST_CALL];
    char *place = PUT(put_microseconds(PUT(length, ",\"dur\":"), duration), ",\"name\":\"");
    open_event(text, 'X', track->id, start);
    text_append(text, length, (size_t)(place - length));
    work_add_name(text, &command->work);
    add_details(text, &command->work);
    // An arrow's ends bind to the slices that enclose them.
    open_event(text, 's', (unsigned)command->thread, command->submitted + 1);
    close_arrow(text, track);
    open_event(text, 'f', track->id, start);
    text_add(text, ",\"bp\":\"e\"");
    close_arrow(text, track);
    write_scratch(thread);
}

void timeline_end(uint64_t untimed) {
    for (struct thread *thread = thread_list(); thread; thread = thread->next) {
        if (thread->timeline == timeline_number) {
            line_buffer_flush(&thread->buffer);
        }
    }
    crash_recovery_stop();
    struct text text = {0};
    open_event(&text, 'M', (unsigned)process, tracing.origin);
    text_format(&text, ",\"name\":\"yoke_trace_end\",\"args\":{\"untimed\":%" PRIu64 "}}\n]\n",
                untimed);
    output_end(text.data, text.failed ? 0 : text.size);
    text_deinit(&text);
}
