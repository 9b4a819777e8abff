// Capturing queues in graphs, and running those.
#include "test/conformance/fixture/bindless.h"
#include "util/file.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef ur_exp_graph_handle_t graph_t;
typedef ur_exp_executable_graph_handle_t executable_t;

static graph_t new_graph(void) {
    REQUIRE_NEWER(GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP);
    graph_t graph = NULL;
    OK(urGraphCreateExp(fixture.context, &graph));
    return keep(KIND_GRAPH, graph);
}

static graph_t begin(ur_queue_handle_t queue) {
    graph_t graph = new_graph();
    OK(urQueueBeginCaptureIntoGraphExp(queue, graph));
    return graph;
}

static graph_t end(ur_queue_handle_t queue) {
    graph_t graph = NULL;
    OK(urQueueEndGraphCaptureExp(queue, &graph));
    return graph;
}

static executable_t instantiate(graph_t graph) {
    executable_t executable = NULL;
    OK(urGraphInstantiateGraphExp(graph, &executable));
    return keep(KIND_EXECUTABLE_GRAPH, executable);
}

static void replay(executable_t executable) {
    OK(urEnqueueGraphExp(fixture.queue, executable, NO_EVENTS));
}

static bool is_captured(ur_queue_handle_t queue) {
    bool is = false;
    OK(urQueueIsGraphCaptureEnabledExp(queue, &is));
    return is;
}

static bool is_empty(graph_t graph) {
    bool is = false;
    OK(urGraphIsEmptyExp(graph, &is));
    return is;
}

// It lives until the test ends.
static const char *dump(graph_t graph) {
    int file = memfd_create("dump", MFD_CLOEXEC);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    OK(urGraphDumpContentsExp(graph, path));
    struct text text = {0};
    assert_true(file_read_all(file, &text));
    close(file);
    return keep(KIND_HOST_MEMORY, text.data);
}

// Makes `*word` three times itself, plus `*source` and the salt.
static ur_event_handle_t stir(ur_queue_handle_t queue, uint32_t *word, const uint32_t *source,
                              uint32_t salt, ur_event_handle_t after) {
    ur_event_handle_t *event = new_event();
    OK(LAUNCH(queue, KERNEL("stir", POINTER(word), POINTER(source), U32(salt), U32(20000)),
              .global = {1}, .wait_count = after != NULL, .waits = after ? &after : NULL,
              .event = event));
    return *event;
}

static ur_event_handle_t mark(ur_queue_handle_t queue, ur_event_handle_t after) {
    ur_event_handle_t *event = new_event();
    OK(urEnqueueEventsWait(queue, after != NULL, after ? &after : NULL, event));
    return *event;
}

TEST(commands_run_at_each_replay_and_not_before) {
    const ur_queue_flags_t kinds[] = {IN_ORDER, PROFILING, UR_QUEUE_FLAG_SUBMISSION_BATCHED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_case("queue flags %#x", kinds[i]);
        ur_queue_handle_t queue = new_queue(kinds[i]);
        uint32_t *words = new_words(3);
        OK(LAUNCH(queue, KERNEL("add", POINTER(words), U32(1)), .global = {1}));
        graph_t graph = begin(queue);
        assert_true(is_captured(queue) && is_empty(graph));
        OK(urEnqueueUSMFill(queue, words + 1, WORD, &(uint32_t){5}, WORD, NO_EVENTS));
        stir(queue, words, words + 1, 2, NULL);
        OK(urEnqueueUSMMemcpy(queue, false, words + 2, words, WORD, NO_EVENTS));
        assert_ptr_equal(end(queue), graph);
        assert_false(is_captured(queue) || is_empty(graph));
        OK(urQueueFinish(queue));
        SAME_BYTES(download(words, 3 * WORD), ((uint32_t[]){1, 0, 0}), 3 * WORD);

        executable_t executable = instantiate(graph);
        OK(urEnqueueGraphExp(queue, executable, NO_EVENTS));
        OK(urEnqueueGraphExp(queue, executable, NO_EVENTS));
        OK(urQueueFinish(queue));
        SAME_BYTES(download(words, 3 * WORD), ((uint32_t[]){37, 5, 37}), 3 * WORD);
    }
}

TEST(a_replay_waits_for_events_and_gives_one) {
    uint32_t *words = new_words(2);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    begin(queue);
    stir(queue, words, words + 1, 1, NULL);
    executable_t executable = instantiate(end(queue));
    ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(words), 4);
    ur_event_handle_t *done = new_event();
    OK(urEnqueueGraphExp(queue, executable, 1, &store, done));
    OK(urEventWait(1, done));
    DATA_IS(download_word(words), 13);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *done, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_ENQUEUE_GRAPH_EXP);
}

YOKE_TEST(an_out_of_order_queue_gives_just_the_edges_of_its_events_and_barriers) {
    uint32_t *words = new_words(3);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    graph_t graph = begin(queue);
    ur_event_handle_t first = stir(queue, words, words + 2, 1, NULL);
    stir(queue, words + 1, words + 2, 2, NULL);
    stir(queue, words, words + 2, 3, first);
    OK(urEnqueueEventsWaitWithBarrier(queue, NO_EVENTS));
    stir(queue, words + 2, words, 4, stir(queue, words + 2, words + 1, 5, NULL));
    replay(instantiate(end(queue)));
    SAME_BYTES(download(words, 3 * WORD), ((uint32_t[]){6, 2, 31}), 3 * WORD);

    const char *edges[] = {"0 -> 2", "0 -> 3", "1 -> 3", "2 -> 3", "3 -> 4", "3 -> 5", "4 -> 5"};
    const char *text = dump(graph);
    size_t count = 0;
    for (const char *edge = text; (edge = strstr(edge, "->")); edge++) {
        assert_in_range(count, 0, COUNT_OF(edges) - 1);
        CONTAINS(text, edges[count++]);
    }
    assert_int_equal(count, COUNT_OF(edges));
    CONTAINS(text, "digraph");
    CONTAINS(text, "\"KERNEL_LAUNCH stir\"");
    REFUSED(UNKNOWN, urGraphDumpContentsExp(graph, "/dev/null/graph.dot"));
    CONTAINS(last_error(), "/dev/null/graph.dot");
    REFUSED(UNKNOWN, urGraphDumpContentsExp(graph, "/dev/full"));
}

TEST(queues_fork_and_join_through_events) {
    uint32_t *words = new_words(3);
    ur_queue_handle_t first = new_queue(IN_ORDER);
    ur_queue_handle_t second = new_queue(IN_ORDER);
    ur_queue_handle_t third = new_queue(IN_ORDER);
    graph_t graph = begin(first);
    ur_event_handle_t fork = stir(first, words, words + 1, 1, NULL);
    assert_false(is_captured(second));
    stir(second, words + 1, words, 2, fork);
    ur_event_handle_t side = stir(third, words + 2, words, 3, fork);
    graph_t joined = NULL;
    OK(urQueueGetGraphExp(third, &joined));
    assert_ptr_equal(joined, graph);
    stir(first, words, words + 1, 5, stir(second, words + 1, words + 2, 4, side));
    mark(second, NULL);
    replay(instantiate(end(first)));
    assert_false(is_captured(second) || is_captured(third));
    REFUSED(INVALID_OPERATION, urQueueGetGraphExp(third, &joined));
    assert_null(joined);
    SAME_BYTES(download(words, 3 * WORD), ((uint32_t[]){25, 17, 4}), 3 * WORD);
}

TEST(a_reusable_event_forks_and_joins_and_is_an_ordinary_one_again) {
    REQUIRE_NEWER(REUSABLE_EVENTS_SUPPORT_EXP);
    uint32_t *words = new_words(2);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    ur_event_handle_t *event = new_event();
    OK(urEventCreateExp(fixture.context, fixture.device,
                        &(ur_exp_event_desc_t){.stype = UR_STRUCTURE_TYPE_EXP_EVENT_DESC}, event));
    begin(fixture.queue);
    stir(fixture.queue, words, words + 1, 1, NULL);
    OK(urEnqueueEventsWaitWithBarrierExt(fixture.queue, NULL, 0, NULL, event));
    stir(other, words, words + 1, 2, *event);
    OK(urEnqueueEventsWaitWithBarrierExt(other, NULL, 0, NULL, event));
    stir(fixture.queue, words, words + 1, 3, *event);
    REFUSED(GRAPH_INTERNAL_EVENT, urEventWait(1, event));
    replay(instantiate(end(fixture.queue)));
    OK(urEnqueueEventsWaitWithBarrierExt(fixture.queue, NULL, 0, NULL, event));
    OK(urEventWait(1, event));
    DATA_IS(download_word(words), 18);
}

YOKE_TEST(takes_buffers_rows_odd_patterns_and_hints) {
    const uint32_t pattern[] = {1, 2, 3};
    ur_queue_handle_t queue = fixture.queue;
    uint32_t *words = new_words(12);
    uint32_t *seen = scratch(6 * WORD);
    ur_mem_handle_t buffer = new_buffer(NULL, 6 * WORD);
    ur_kernel_handle_t add = KERNEL("add", BUFFER(buffer), U32(10));
    begin(queue);
    OK(urEnqueueUSMFill(queue, words, sizeof pattern, pattern, 6 * WORD, NO_EVENTS));
    OK(urEnqueueUSMPrefetch(queue, words, WORD, 0, NO_EVENTS));
    OK(urEnqueueUSMMemcpy2D(queue, false, words + 6, 2 * WORD, words, 3 * WORD, 2 * WORD, 2,
                            NO_EVENTS));
    OK(urEnqueueMemBufferWrite(queue, buffer, false, 0, 6 * WORD, words + 4, NO_EVENTS));
    OK(LAUNCH(queue, add, .global = {6}));
    OK(urEnqueueMemBufferRead(queue, buffer, false, 0, 6 * WORD, seen, NO_EVENTS));
    OK(urKernelRelease(disown(add)));
    OK(urMemRelease(disown(buffer)));
    replay(instantiate(end(queue)));
    OK(urQueueFinish(queue));
    SAME_BYTES(seen, ((uint32_t[]){12, 13, 11, 12, 11, 12}), 6 * WORD);
}

YOKE_TEST(a_replay_moves_a_buffer_from_the_device_that_wrote_it) {
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(2, devices);
    ur_queue_handle_t near = new_queue_on(context, devices[0], IN_ORDER);
    ur_queue_handle_t far = new_queue_on(context, devices[1], IN_ORDER);
    ur_mem_handle_t *buffer = kept_slot(KIND_BUFFER);
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, 2 * WORD, NULL, buffer));
    OK(urQueueBeginGraphCaptureExp(near));
    OK(urEnqueueMemBufferCopy(near, *buffer, *buffer, 0, WORD, WORD, NO_EVENTS));
    ur_event_handle_t fork = mark(near, NULL);
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urEnqueueEventsWait(far, 1, &fork, NULL));
    executable_t executable = instantiate(keep(KIND_GRAPH, end(near)));
    REFUSED(INVALID_QUEUE, urEnqueueGraphExp(far, executable, NO_EVENTS));
    uint32_t words[] = {7, 0};
    OK(urEnqueueMemBufferWrite(far, *buffer, true, 0, sizeof words, words, NO_EVENTS));
    OK(urEnqueueGraphExp(near, executable, NO_EVENTS));
    OK(urQueueFinish(near));
    OK(urEnqueueMemBufferRead(far, *buffer, true, 0, sizeof words, words, NO_EVENTS));
    WORDS_ARE(words, 2, 7, 0);
}

YOKE_TEST(a_graph_keeps_the_program_whose_variable_it_copies) {
    if (!runs_cuda_source()) {
        unsupported("portable source has no variables");
    }
    ur_program_handle_t program = built_program(
        "__device__ uint32_t table[1];\nYOKE_KERNEL(set, (uint32_t, x)) { table[0] = x; }\n", NULL);
    uint32_t *words = copy_of((uint32_t[]){9, 0}, 2 * WORD);
    begin(fixture.queue);
    OK(urEnqueueDeviceGlobalVariableWrite(fixture.queue, program, "table", false, WORD, 0, words,
                                          NO_EVENTS));
    OK(urEnqueueDeviceGlobalVariableRead(fixture.queue, program, "table", false, WORD, 0, words + 1,
                                         NO_EVENTS));
    OK(urProgramRelease(disown(program)));
    replay(instantiate(end(fixture.queue)));
    OK(urQueueFinish(fixture.queue));
    DATA_IS(words[1], 9);
}

static void triple(void *word) {
    usleep(2000);
    *(uint32_t *)word *= 3;
}

TEST(a_host_task_runs_in_its_turn_at_each_replay) {
    REQUIRE_NEWER(ENQUEUE_HOST_TASK_SUPPORT_EXP);
    uint32_t *word = new_words(1);
    uint32_t *stages[] = {new_usm(UR_USM_TYPE_HOST, NULL, WORD), scratch(WORD)};
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    begin(fixture.queue);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        OK(LAUNCH(fixture.queue, add, .global = {1}));
        OK(urEnqueueUSMMemcpy(fixture.queue, false, stages[i], word, WORD, NO_EVENTS));
        OK(urEnqueueHostTaskExp(fixture.queue, triple, stages[i], NULL, NO_EVENTS));
        OK(urEnqueueUSMMemcpy(fixture.queue, false, word, stages[i], WORD, NO_EVENTS));
    }
    executable_t executable = instantiate(end(fixture.queue));
    ur_queue_handle_t unordered = new_queue(OUT_OF_ORDER);
    replay(executable);
    OK(urEnqueueGraphExp(unordered, executable, NO_EVENTS));
    OK(urQueueFinish(unordered));
    DATA_IS(download_word(word), 120);
}

static void count_call(void *count) {
    ++*(atomic_uint *)count;
}

static void wait_for_flag(void *flag) {
    (void)EVENTUALLY(*(atomic_bool *)flag);
}

TEST(callbacks_come_when_the_graph_is_destroyed) {
    graph_t graph = new_graph();
    atomic_uint *count = scratch(sizeof *count);
    OK(urGraphSetDestructionCallbackExp(graph, count_call, count));
    OK(urGraphSetDestructionCallbackExp(graph, count_call, count));
    assert_int_equal(*count, 0);
    OK(urGraphDestroyExp(disown(graph)));
    assert_int_equal(*count, 2);
    if (fixture.is_yoke) {
        REFUSED(INVALID_GRAPH, urGraphDestroyExp(graph));
    }
}

YOKE_TEST(instances_outlive_their_graph_and_a_run_outlives_all) {
    static atomic_uint calls;
    static atomic_bool may_end;
    calls = 0;
    may_end = false;
    uint32_t *words = new_words(2);
    graph_t graph = begin(fixture.queue);
    OK(urGraphSetDestructionCallbackExp(graph, count_call, &calls));
    OK(urEnqueueHostTaskExp(fixture.queue, wait_for_flag, &may_end, NULL, NO_EVENTS));
    stir(fixture.queue, words, words + 1, 1, NULL);
    stir(fixture.queue, words, words + 1, 2, NULL);
    executable_t executables[] = {instantiate(end(fixture.queue)), instantiate(graph)};
    OK(urGraphDestroyExp(disown(graph)));
    for (size_t i = 0; i < COUNT_OF(executables); i++) {
        replay(executables[i]);
        OK(urGraphExecutableGraphDestroyExp(disown(executables[i])));
    }
    REFUSED(INVALID_GRAPH, urEnqueueGraphExp(fixture.queue, executables[0], NO_EVENTS));
    assert_int_equal(calls, 0);
    may_end = true;
    DATA_IS(download_word(words), 50);
    assert_true(EVENTUALLY(calls == 1));
}

YOKE_TEST(a_capture_ends_with_its_graph_or_its_first_queue) {
    uint32_t *words = new_words(2);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    graph_t graph = begin(fixture.queue);
    stir(other, words, words + 1, 1, mark(fixture.queue, NULL));
    OK(urGraphDestroyExp(disown(graph)));
    assert_false(is_captured(fixture.queue) || is_captured(other));

    OK(urQueueBeginGraphCaptureExp(other));
    stir(fixture.queue, words, words + 1, 1, mark(other, NULL));
    OK(urQueueRelease(disown(other)));
    assert_false(is_captured(fixture.queue));
    DATA_IS(download_word(words), 0);

    other = new_queue(IN_ORDER);
    begin(fixture.queue);
    ur_event_handle_t join = stir(other, words, words + 1, 7, mark(fixture.queue, NULL));
    OK(urQueueRelease(disown(other)));
    mark(fixture.queue, join);
    replay(instantiate(end(fixture.queue)));
    DATA_IS(download_word(words), 7);
}

TEST(ids_rise) {
    uint64_t ids[2] = {0};
    OK(urGraphGetIdExp(new_graph(), &ids[0]));
    OK(urQueueBeginGraphCaptureExp(fixture.queue));
    graph_t graph = NULL;
    OK(urQueueGetGraphExp(fixture.queue, &graph));
    OK(urGraphGetIdExp(graph, &ids[1]));
    assert_ptr_equal(keep(KIND_GRAPH, end(fixture.queue)), graph);
    assert_true(ids[0] < ids[1]);
}

static void ignore_event(ur_event_handle_t event, ur_execution_info_t status, void *data) {
    (void)event, (void)status, (void)data;
}

static void check_is_refused(ur_event_handle_t event) {
    uint64_t answer;
    REFUSED(GRAPH_INTERNAL_EVENT, urEventWait(1, &event));
    REFUSED(GRAPH_INTERNAL_EVENT, urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS,
                                                 sizeof(ur_event_status_t), &answer, NULL));
    REFUSED(GRAPH_INTERNAL_EVENT, urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END,
                                                          sizeof answer, &answer, NULL));
    REFUSED(GRAPH_INTERNAL_EVENT, urEventGetNativeHandle(event, &(ur_native_handle_t){0}));
    REFUSED(GRAPH_INTERNAL_EVENT,
            urEventSetCallback(event, UR_EXECUTION_INFO_COMPLETE, ignore_event, NULL));
}

YOKE_TEST(the_event_of_a_captured_command_serves_only_its_capture) {
    ur_queue_handle_t queue = new_queue(PROFILING);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    begin(queue);
    ur_event_handle_t event = mark(queue, NULL);
    check_is_refused(event);
    begin(other);
    REFUSED(GRAPH_CAPTURE_MERGE_ATTEMPT, urEnqueueEventsWait(other, 1, &event, NULL));
    ur_event_handle_t both[] = {event, mark(other, NULL)};
    REFUSED(GRAPH_CAPTURE_MERGE_ATTEMPT, urEnqueueEventsWait(fixture.queue, 2, both, NULL));
    assert_false(is_captured(fixture.queue));
    end(queue);
    REFUSED(GRAPH_INTERNAL_EVENT, urEnqueueEventsWait(other, 1, &event, NULL));
    end(other);
    REFUSED(GRAPH_INTERNAL_EVENT, urEnqueueEventsWait(other, 1, &event, NULL));
    check_is_refused(event);
}

YOKE_TEST(a_captured_command_waits_for_no_work_outside) {
    static atomic_bool may_end;
    may_end = false;
    ur_event_handle_t *outside = new_event();
    OK(urEnqueueHostTaskExp(fixture.queue, wait_for_flag, &may_end, NULL, 0, NULL, outside));
    graph_t graph = begin(fixture.queue);
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urEnqueueEventsWait(fixture.queue, 1, outside, NULL));
    assert_true(is_empty(graph));
    may_end = true;
    OK(urEventWait(1, outside));
    mark(fixture.queue, *outside);
    assert_false(is_empty(end(fixture.queue)));
}

YOKE_TEST(an_event_that_processes_share_is_not_captured) {
    REQUIRE_NEWER(IPC_EVENT_SUPPORT_EXP);
    ur_event_handle_t *shared = new_event();
    ur_exp_event_desc_t wanted = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                  UR_EXP_EVENT_FLAG_IPC_EXP};
    OK(urEventCreateExp(fixture.context, fixture.device, &wanted, shared));
    graph_t graph = begin(fixture.queue);
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urEnqueueEventsWait(fixture.queue, 1, shared, NULL));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urEnqueueEventsWaitWithBarrierExt(fixture.queue, NULL, 0, NULL, shared));
    assert_true(is_empty(graph));
    end(fixture.queue);
    OK(urEnqueueEventsWaitWithBarrierExt(fixture.queue, NULL, 0, NULL, shared));
    OK(urEventWait(1, shared));
}

YOKE_TEST(images_are_not_captured) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    const ur_image_desc_t row = IMAGE(IMAGE1D, 4);
    const ur_rect_offset_t corner = {0};
    struct pixels memory = new_image_memory(&row, NULL);
    struct pixels host = on_host(&row, scratch(bytes_in(&row)));
    ur_mem_handle_t *plain = kept_slot(KIND_BUFFER);
    OK(urMemImageCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, &word_pixels, &row, NULL, plain));
    graph_t graph = begin(fixture.queue);
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, copy_pixels(memory, corner, host, corner, all_of(&row)));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urEnqueueMemImageWrite(fixture.queue, *plain, false, corner, all_of(&row), 0, 0,
                                   host.pointer, NO_EVENTS));
    assert_true(is_empty(graph));
    end(fixture.queue);
}

static void enqueue_nothing(ur_queue_handle_t queue, void *count) {
    (void)queue;
    count_call(count);
}

YOKE_TEST(what_cannot_be_captured_is_refused_and_the_capture_goes_on) {
    ur_queue_handle_t queue = fixture.queue;
    uint32_t *words = new_words(2);
    ur_mem_handle_t buffer = new_buffer(NULL, WORD);
    begin(queue);
    mark(queue, NULL);
    executable_t executable = instantiate(end(queue));
    graph_t graph = begin(queue);
    void *memory = NULL;
    atomic_uint calls = 0;
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urQueueFinish(queue));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urQueueGetNativeHandle(queue, NULL, &(ur_native_handle_t){0}));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urEnqueueUSMMemcpy(queue, true, words, words + 1, WORD, NO_EVENTS));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urEnqueueMemBufferMap(queue, buffer, false, UR_MAP_FLAG_READ,
                                                             0, WORD, NO_EVENTS, &memory));
    CONTAINS(last_error(), "MEM_BUFFER_MAP");
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urEnqueueUSMDeviceAllocExp(queue, NULL, WORD, NULL, 0, NULL, &memory, NULL));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urEnqueueUSMFreeExp(queue, NULL, words, NO_EVENTS));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urEnqueueTimestampRecordingExp(queue, false, 0, NULL, new_event()));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED,
            urEnqueueNativeCommandExp(queue, enqueue_nothing, &calls, 0, NULL, NULL, NO_EVENTS));
    assert_int_equal(calls, 0);
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urEnqueueGraphExp(queue, executable, NO_EVENTS));
    REFUSED(INVALID_SIZE, urEnqueueMemBufferCopy(queue, buffer, buffer, 0, WORD, WORD, NO_EVENTS));
    assert_true(is_empty(graph));
    stir(queue, words, words + 1, 7, NULL);
    replay(instantiate(end(queue)));
    DATA_IS(download_word(words), 7);
    REFUSED(UNSUPPORTED_FEATURE, urGraphGetNativeHandleExp(graph, &(ur_native_handle_t){0}));
    REFUSED(UNSUPPORTED_FEATURE,
            urGraphExecutableGraphGetNativeHandleExp(executable, &(ur_native_handle_t){0}));
}

YOKE_TEST(calls_out_of_turn_are_refused) {
    uint32_t *words = new_words(2);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    graph_t graph = new_graph();
    graph_t ended = NULL;
    executable_t executable = NULL;
    REFUSED(COMMAND_LIST_NOT_CAPTURING, urQueueEndGraphCaptureExp(other, &ended));
    REFUSED(INVALID_ARGUMENT, urGraphInstantiateGraphExp(graph, &executable));
    ur_context_handle_t context = new_context(1, &fixture.device);
    REFUSED(INVALID_CONTEXT, urQueueBeginCaptureIntoGraphExp(
                                 new_queue_on(context, fixture.device, IN_ORDER), graph));
    OK(urQueueBeginCaptureIntoGraphExp(fixture.queue, graph));
    REFUSED(INVALID_OPERATION, urQueueBeginGraphCaptureExp(fixture.queue));
    REFUSED(INVALID_ARGUMENT, urQueueBeginCaptureIntoGraphExp(other, graph));
    stir(other, words, words + 1, 1, mark(fixture.queue, NULL));
    REFUSED(INVALID_OPERATION, urGraphInstantiateGraphExp(graph, &executable));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, urQueueEndGraphCaptureExp(other, &ended));
    REFUSED(GRAPH_UNJOINED_FORKS, urQueueEndGraphCaptureExp(fixture.queue, &ended));
    assert_true(is_empty(graph) && !is_captured(fixture.queue) && !is_captured(other));

    OK(urQueueBeginCaptureIntoGraphExp(other, graph));
    mark(other, NULL);
    REFUSED(INVALID_ARGUMENT, urQueueBeginCaptureIntoGraphExp(fixture.queue, end(other)));
}

enum {
    THREADS = 4,
    STEPS = 25
};

struct branch {
    ur_queue_handle_t queue;
    ur_kernel_handle_t kernel;
    ur_event_handle_t fork; // Null for a queue that stays outside the capture.
    ur_event_handle_t *join;
    ur_result_t result;
};

static void *add_steps(void *data) {
    struct branch *branch = data;
    for (int step = 0; step < STEPS && branch->result == UR_RESULT_SUCCESS; step++) {
        bool forks = step == 0 && branch->fork;
        branch->result = LAUNCH(branch->queue, branch->kernel, .global = {1}, .wait_count = forks,
                                .waits = forks ? &branch->fork : NULL,
                                .event = step == STEPS - 1 ? branch->join : NULL);
    }
    return NULL;
}

TEST(threads_share_a_capture_while_another_runs_its_work) {
    uint32_t *words = new_words(THREADS);
    struct branch branches[THREADS];
    pthread_t threads[THREADS];
    begin(fixture.queue);
    ur_event_handle_t fork = mark(fixture.queue, NULL);
    for (size_t i = 0; i < THREADS; i++) {
        branches[i] = (struct branch){.queue = i == 1 ? fixture.queue : new_queue(IN_ORDER),
                                      .kernel = KERNEL("add", POINTER(words + i), U32(1)),
                                      .fork = i > 0 ? fork : NULL,
                                      .join = new_event()};
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, add_steps, &branches[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    for (size_t i = 0; i < THREADS; i++) {
        OK(branches[i].result);
        OK(i > 0 ? urEnqueueEventsWait(fixture.queue, 1, branches[i].join, NULL)
                 : urEventWait(1, branches[i].join));
    }
    executable_t executable = instantiate(end(fixture.queue));
    replay(executable);
    replay(executable);
    const uint32_t *seen = download(words, THREADS * WORD);
    DATA_IS(seen[0], STEPS);
    WORDS_ARE(seen + 1, THREADS - 1, 2 * STEPS, 0);
}
