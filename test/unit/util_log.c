#include "test/unit/harness.h"

#include "util/log.h"

#include <signal.h>
#include <stdlib.h>

#define INFO_AND_ERROR "<TEST>[INFO]: two\n<TEST>[ERROR]: three\n"

static const char *stderr_for(enum setting setting, const char *value) {
    setenv(setting_describe(setting)->name, value, 1);
    int real = capture_begin();
    log_open("TEST", setting);
    log_debug("one");
    log_info("%s", "two");
    log_write(UR_LOGGER_LEVEL_ERROR, __FILE__, __LINE__, "three");
    return capture_end(real);
}

UNIT_TEST(defaults_come_from_the_setting) {
    assert_string_equal(stderr_for(SETTING_UR_LOG_LOADER, ""), "");
    assert_string_equal(stderr_for(SETTING_UR_LOG_CUDA, "output:stderr"), "<TEST>[ERROR]: three\n");
    assert_string_equal(stderr_for(SETTING_UR_LOG_CUDA, "level:quiet"), "");
}

UNIT_TEST(the_syntax_is_forgiving) {
    static const char *const values[] = {"level:info;flush:debug", "info", " Level = INFO ;",
                                         "flush:warn,level:info"};
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++) {
        assert_string_equal(stderr_for(SETTING_UR_LOG_LOADER, values[i]), INFO_AND_ERROR);
    }
    assert_contains(stderr_for(SETTING_UR_LOG_LOADER, "info;fileline:true"), "util_log.c:");
}

UNIT_TEST(a_bad_part_is_named_and_the_rest_applies) {
    const char *written = stderr_for(SETTING_UR_LOG_LOADER, "flush:loud;level:info");
    assert_contains(written, "UR_LOG_LOADER: ignoring \"flush:loud\"");
    assert_contains(written, INFO_AND_ERROR);
    written = stderr_for(SETTING_UR_LOG_LOADER, "info;output:file,/dev/null/log");
    assert_contains(written, "cannot write to \"/dev/null/log\"");
    assert_contains(written, INFO_AND_ERROR);
}

UNIT_TEST(a_file_has_each_line_at_once) {
    char value[] = "level:info;output:file,log: a,b XXXXXX";
    char *path = strchr(value, ',') + 1;
    close(mkstemp(path));
    assert_string_equal(stderr_for(SETTING_UR_LOG_LOADER, value), "");
    struct text contents = {0};
    assert_true(file_read_path(path, &contents));
    unlink(path);
    assert_string_equal(text_string(&contents), INFO_AND_ERROR);
    text_deinit(&contents);
}

UNIT_TEST(a_closed_pipe_ends_no_program) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    int real = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    signal(SIGPIPE, SIG_DFL);
    setenv("UR_LOG_LOADER", "info", 1);
    log_open("TEST", SETTING_UR_LOG_LOADER);
    log_info("unread");
    dup2(real, STDERR_FILENO);
    close(real);
    assert_string_equal(stderr_for(SETTING_UR_LOG_LOADER, "info"), INFO_AND_ERROR);
}

static void collect(ur_logger_level_t level, const char *message, void *text) {
    text_format(text, "%d %s;", (int)level, message);
    log_set_callback_level(UR_LOGGER_LEVEL_QUIET);
}

UNIT_TEST(a_callback_has_its_own_level_and_may_call_back) {
    struct text heard = {0};
    log_set_callback(collect, &heard, UR_LOGGER_LEVEL_INFO);
    assert_string_equal(stderr_for(SETTING_UR_LOG_LOADER, ""), "");
    log_set_callback(NULL, NULL, UR_LOGGER_LEVEL_DEBUG);
    log_write(UR_LOGGER_LEVEL_ERROR, __FILE__, __LINE__, "unheard");
    assert_string_equal(text_string(&heard), "1 <TEST>[INFO]: two;");
    text_deinit(&heard);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_come_from_the_setting),
        cmocka_unit_test(the_syntax_is_forgiving),
        cmocka_unit_test(a_bad_part_is_named_and_the_rest_applies),
        cmocka_unit_test(a_file_has_each_line_at_once),
        cmocka_unit_test(a_closed_pipe_ends_no_program),
        cmocka_unit_test(a_callback_has_its_own_level_and_may_call_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
