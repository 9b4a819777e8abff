// Loops of commands, which a runtime may hold back and replay: no program may be able to tell.
#include "test/conformance/fixture/fixture.h"
#include "test/conformance/fixture/gate.h"

#define BATCHED UR_QUEUE_FLAG_SUBMISSION_BATCHED
#define ROW ((size_t)12)
#define MAX_STEPS ((size_t)11)
// After which any loop is known.
#define TURNS 48U
#define RANDOM_LOOPS 24

enum action {
    ADD,
    STIR,
    FILL,
    COPY,
    UPLOAD,
    UPLOAD_PINNED,
    ACTION_COUNT
};

enum order {
    BY_QUEUE,
    BY_EVENTS,
    NONE_WITHIN_A_TURN, // Each step has rows of its own.
    ORDER_COUNT
};

struct step {
    enum action action;
    size_t to; // In words, as are the next two.
    size_t from;
    size_t pattern;
};

struct loop {
    enum order order;
    bool varies;
    ur_queue_handle_t queue;
    ur_kernel_handle_t add;
    ur_kernel_handle_t stir;
    uint32_t *words;
    uint32_t *pinned; // The model's first contents.
    uint32_t *model;
    ur_event_handle_t *last;
};

static ur_result_t enqueue(const struct loop *loop, const struct step *step, const uint32_t *values,
                           size_t count, ur_event_handle_t *event) {
    uint32_t *to = loop->words + step->to;
    uint32_t *from = (step->action == UPLOAD_PINNED ? loop->pinned : loop->words) + step->from;
    uint32_t wait_count = loop->order == BY_EVENTS && *loop->last != NULL;
    const ur_event_handle_t *waits = wait_count > 0 ? loop->last : NULL;
    if (step->action == FILL) {
        return urEnqueueUSMFill(loop->queue, to, step->pattern * WORD, values, count * WORD,
                                wait_count, waits, event);
    }
    if (step->action > FILL) {
        return urEnqueueUSMMemcpy(loop->queue, false, to, step->action == UPLOAD ? values : from,
                                  count * WORD, wait_count, waits, event);
    }
    ur_kernel_handle_t kernel =
        step->action == ADD
            ? SET_ARGUMENTS(loop->add, POINTER(to), U32(*values))
            : SET_ARGUMENTS(loop->stir, POINTER(to), POINTER(from), U32(*values), U32(0));
    return LAUNCH(loop->queue, kernel, .global = {count}, .local = {1}, .wait_count = wait_count,
                  .waits = waits, .event = event);
}

static void apply(const struct loop *loop, const struct step *step, const uint32_t *values,
                  size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t *word = &loop->model[step->to + i];
        const uint32_t results[] = {
            [ADD] = *word + *values,
            [STIR] = *word * 3 + loop->model[step->from + i] + *values,
            [FILL] = values[i % step->pattern],
            [COPY] = loop->model[step->from + i],
            [UPLOAD] = values[i],
            [UPLOAD_PINNED] = loop->pinned[step->from + i],
        };
        *word = results[step->action];
    }
}

static void take_step(const struct loop *loop, const struct step *step, const uint32_t *values,
                      size_t count) {
    ur_event_handle_t event = NULL;
    OK(enqueue(loop, step, values, count, &event));
    apply(loop, step, values, count);
    if (*loop->last != NULL) {
        OK(urEventRelease(*loop->last));
    }
    *loop->last = event;
}

static struct step random_step(const struct loop *loop, size_t index) {
    size_t pair = loop->order == NONE_WITHIN_A_TURN ? index : random_below(2);
    size_t side = random_below(2);
    return (struct step){.action = random_below(2) ? STIR : (enum action)random_below(ACTION_COUNT),
                         .to = (2 * pair + side) * ROW,
                         .from = (2 * pair + 1 - side) * ROW,
                         .pattern = (size_t)1 << random_below(2)};
}

static void run_random_loop(struct loop *loop) {
    struct step steps[MAX_STEPS];
    size_t step_count = 1 + random_below(MAX_STEPS);
    for (size_t i = 0; i < step_count; i++) {
        steps[i] = random_step(loop, i);
    }
    bool waits = loop->order == NONE_WITHIN_A_TURN || random_below(2);
    size_t kept_step = random_below(2 * step_count);
    const uint32_t *values = (const uint32_t *)random_bytes((TURNS + ROW) * WORD);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        uint32_t change = loop->varies ? turn : 0;
        for (size_t i = 0; i < step_count; i++) {
            // Now and then a turn leaves the beaten track.
            struct step step = random_below(200) == 0 ? random_step(loop, i) : steps[i];
            size_t count = step.action == UPLOAD ? step.pattern : ROW - 2 * (size_t)(change % 3);
            take_step(loop, &step, values + change, count);
            if (i == kept_step) {
                OK(urEventRetain(keep(KIND_EVENT, *loop->last)));
            }
        }
        if (waits) {
            OK(urQueueFinish(loop->queue));
        }
    }
    OK(urQueueFinish(loop->queue));
}

TEST(random_ones_agree_with_a_model) {
    const size_t size = 2 * MAX_STEPS * ROW * WORD;
    for (unsigned round = 0; round < RANDOM_LOOPS; round++) {
        enum order order = round % ORDER_COUNT;
        const uint8_t *contents = random_bytes(size);
        struct loop loop = {
            .order = order,
            .varies = round / ORDER_COUNT % 2,
            .queue = new_queue((order == BY_QUEUE ? IN_ORDER : OUT_OF_ORDER) |
                               (fixture.is_yoke && round >= RANDOM_LOOPS / 2 ? BATCHED : 0)),
            .add = new_kernel(suite_program(), "add"),
            .stir = new_kernel(suite_program(), "stir"),
            .words = new_usm(UR_USM_TYPE_DEVICE, contents, size),
            .pinned = new_usm(UR_USM_TYPE_HOST, contents, size),
            .model = copy_of(contents, size),
            .last = new_event(),
        };
        describe_case("round %u", round);
        run_random_loop(&loop);
        CHECK_DATA(memcmp(download(loop.words, size), loop.model, size) == 0,
                   "the loop has left other data than its model");
    }
}

static void add_to_each(ur_queue_handle_t queue, ur_kernel_handle_t add, uint32_t *words,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        OK(LAUNCH(queue, SET_ARGUMENTS(add, POINTER(words + i), U32(1)), .global = {1}));
    }
}

YOKE_TEST(a_new_one_passes_a_kernel_that_waits_for_the_host) {
    require_batches();
    struct gate gate = new_gate();
    uint32_t *words = new_words(6);
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    ur_queue_handle_t queues[] = {new_queue(BATCHED), new_queue(BATCHED | OUT_OF_ORDER)};
    add_to_each(fixture.queue, add, words, 6);
    OK(urQueueFinish(fixture.queue));
    OK(LAUNCH(fixture.queue, gate.kernel, .global = {1}));
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        add_to_each(queues[turn % 2], add, words, 6);
        OK(urQueueFinish(queues[turn % 2]));
    }
    open_gate(gate, fixture.queue);
    WORDS_ARE(download(words, 6 * WORD), 6, TURNS + 1, 0);
}

__attribute__((no_sanitize("thread"))) static uint32_t peek(const volatile uint32_t *word) {
    return *word;
}

YOKE_TEST(one_that_stops_short_needs_no_further_call) {
    require_batches();
    uint32_t *words = new_usm(UR_USM_TYPE_HOST, scratch(6 * WORD), 6 * WORD);
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        ur_queue_handle_t queue = new_queue(BATCHED | order);
        for (uint32_t turn = 0; turn < TURNS; turn++) {
            add_to_each(queue, add, words, 6);
            OK(urQueueFinish(queue));
        }
        uint32_t before = words[2];
        add_to_each(queue, add, words, 3);
        CHECK_DATA(EVENTUALLY(peek(&words[2]) == before + 1), "a launch has not started");
        OK(urQueueFinish(queue));
    }
}

YOKE_TEST(an_event_in_one_does_not_wait_for_a_later_or_independent_kernel) {
    require_batches();
    struct gate gate = new_gate();
    uint32_t *words = new_words(4);
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        ur_queue_handle_t queue = new_queue(BATCHED | order);
        for (uint32_t turn = 0; turn < TURNS / 2; turn++) {
            ur_event_handle_t *event = new_event();
            *gate.flag = 0;
            add_to_each(queue, add, words, 3);
            OK(LAUNCH(queue, SET_ARGUMENTS(add, POINTER(words + 3), U32(1)), .global = {1},
                      .event = event));
            OK(LAUNCH(queue, gate.kernel, .global = {1}));
            OK(urEventWait(1, event));
            open_gate(gate, queue);
        }
    }
    WORDS_ARE(download(words, 4 * WORD), 4, TURNS, 0);
}

YOKE_TEST(a_kernel_in_one_can_wait_for_a_later_independent_one) {
    require_batches();
    struct gate gate = new_gate();
    uint32_t *words = new_words(4);
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    ur_queue_handle_t queue = new_queue(BATCHED | OUT_OF_ORDER);
    add_to_each(fixture.queue, add, words, 1);
    OK(urQueueFinish(fixture.queue));
    for (uint32_t turn = 0; turn < TURNS / 2; turn++) {
        *gate.flag = 0;
        OK(LAUNCH(queue, gate.kernel, .global = {1}));
        add_to_each(queue, add, words, 4);
        add_to_each(queue, add, gate.flag, 1);
        OK(urQueueFinish(queue));
        DATA_IS(download_word(gate.seen), 1);
    }
}
