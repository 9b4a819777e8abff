#include "test/unit/harness.h"

#include "util/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static void expect_run(const char *const *arguments, int status, const char *printed) {
    struct text output = {0};
    assert_int_equal(process_run(arguments, NULL, &output, &output), status);
    assert_contains(text_string(&output), printed);
    text_deinit(&output);
}

UNIT_TEST(arguments_stay_text) {
    expect_run((const char *[]){"printf", "[%s]", "a b", "", "$HOME;`id`*", NULL}, 0,
               "[a b][][$HOME;`id`*]");
}

UNIT_TEST(each_ending_is_told_apart) {
    expect_run((const char *[]){"sh", "-c", "echo a; echo b >&2; exit 127", NULL}, 127, "a\nb\n");
    expect_run((const char *[]){"sh", "-c", "kill -TERM $$", NULL}, 128 + SIGTERM, "");
    expect_run((const char *[]){"no-such-program", NULL}, -ENOENT, "");
    expect_run((const char *[]){"/dev/null", NULL}, -EACCES, "");
    expect_run((const char *[]){"sh", "-c", "kill -KILL $PPID", NULL}, -ECANCELED, "");
}

UNIT_TEST(the_status_and_output_survive_an_ignored_sigchld) {
    signal(SIGCHLD, SIG_IGN);
    expect_run((const char *[]){"sh", "-c", "sleep 0.05; echo late; exit 3", NULL}, 3, "late");
    expect_run((const char *[]){"sh", "-c", "echo half; kill -KILL $$", NULL}, 128 + SIGKILL,
               "half");
    signal(SIGCHLD, SIG_DFL);
}

UNIT_TEST(an_empty_item_of_the_path_is_not_the_current_folder) {
    struct text path = {0};
    assert_int_equal(chdir("/bin"), 0);
    setenv("PATH", ":/no/such/folder::", 1);
    assert_int_equal(process_find("sh", &path), ENOENT);
    setenv("PATH", ":/bin:/usr/bin", 1);
    assert_int_equal(process_find("sh", &path), 0);
    assert_string_equal(path.data, "/bin/sh");
    text_deinit(&path);
}

UNIT_TEST(large_input_may_be_read_or_ignored) {
    struct text input = {0};
    memset(text_extend(&input, 1 << 20), 'x', 1 << 20);
    struct text output = {0};
    struct text messages = {0};
    assert_int_equal(process_run((const char *[]){"true", NULL}, &input, &output, &messages), 0);
    assert_int_equal(process_run((const char *[]){"sh", "-c", "cat; echo note >&2", NULL}, &input,
                                 &output, &messages),
                     0);
    assert_int_equal(output.size, input.size);
    assert_string_equal(text_string(&messages), "note\n");
    text_deinit(&input);
    text_deinit(&output);
    text_deinit(&messages);
}

UNIT_TEST(the_caller_may_have_closed_its_input) {
    close(STDIN_FILENO);
    expect_run((const char *[]){"sh", "-c", "cat && echo empty", NULL}, 0, "empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_stay_text),
        cmocka_unit_test(each_ending_is_told_apart),
        cmocka_unit_test(the_status_and_output_survive_an_ignored_sigchld),
        cmocka_unit_test(an_empty_item_of_the_path_is_not_the_current_folder),
        cmocka_unit_test(large_input_may_be_read_or_ignored),
        cmocka_unit_test(the_caller_may_have_closed_its_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
