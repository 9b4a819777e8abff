// Places in the log of a compiler that ignores #line.
#include "test/unit/harness.h"

#include "adapters/opencl/source_log.h"

UNIT_TEST(places_follow_the_line_directives_before_them) {
    struct text log = {0};
    opencl_relocate_log("<kernel>:1:2: note\n<kernel>:4:14: error: x\n  x;\n<kernel>:6:1: warning",
                        "prelude\n#line 7 \"user.c\"\n\nx;\n#line 30\ny;\n", &log);
    assert_string_equal(text_string(&log),
                        "<kernel>:1:2: note\nuser.c:8:14: error: x\n  x;\nuser.c:30:1: warning");
    text_deinit(&log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_follow_the_line_directives_before_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
