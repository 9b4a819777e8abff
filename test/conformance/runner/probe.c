// Tests that end in every possible way, for runner_test.py to see what the runner makes of each.
#include "test/conformance/fixture/fixture.h"

#include <signal.h>
#include <unistd.h>

const struct known_fault known_faults[] = {
    {.device = "*", .tests = "probe/faulty_", .reason = "on record"},
    {.device = "*", .tests = "probe/flaky", .reason = "now and then", .is_intermittent = true},
    {.device = "no such device", .tests = "probe/", .reason = "elsewhere"},
    {.reason = NULL},
};

TEST(wrong_data) {
    describe_case("<\xff&>");
    WORDS_ARE(download(new_words(4), 4 * WORD), 4, 1, 0);
}

TEST(wrong_word) {
    DATA_IS(download_word(new_words(1)), 5);
}

TEST(wrong_condition) {
    CHECK_DATA(download_word(new_words(1)) > 0, "the word is zero");
}

TEST(false_is_true) {
    assert_true(0);
}

TEST(true_is_false) {
    assert_false(2);
}

TEST(below_range) {
    assert_in_range(1, 2, 3);
}

TEST(above_range) {
    assert_in_range(4, 2, 3);
}

TEST(numbers_differ) {
    assert_int_equal(1ULL << 40, 0);
}

TEST(pointer_is_null) {
    assert_non_null(NULL);
}

TEST(texts_differ) {
    assert_string_equal("a", "b");
}

TEST(texts_agree) {
    assert_string_not_equal("a", "a");
}

TEST(bytes_differ) {
    assert_memory_equal("ab", "ac", 2);
}

TEST(wrong_code) {
    REFUSED(INVALID_VALUE, urQueueFinish(fixture.queue));
}

TEST(no_message) {
    REFUSED(INVALID_VALUE, UR_RESULT_ERROR_INVALID_VALUE);
}

TEST(crash) {
    raise(SIGKILL);
}

TEST(hang) {
    pause();
}

TEST(early_exit) {
    _exit(EXIT_SUCCESS);
}

TEST(leak) {
    disown(new_queue(IN_ORDER));
}

static void exit_badly(void) {
    _exit(3);
}

TEST_WITH(TEST_ENDS_WORKER, bad_exit) {
    fixture.last_exit_handler = exit_badly;
}

TEST(lacking) {
    new_queue(IN_ORDER);
    unsupported("no such feature");
}

TEST(faulty_and_failing) {
    assert_true(false);
}

TEST(faulty_but_passing) {
    OK(urQueueFinish(fixture.queue));
}

TEST(flaky) {
    pause();
}

TEST(sound) {
    WORDS_ARE(download(new_words(4), 4 * WORD), 4, 0, 0);
}
