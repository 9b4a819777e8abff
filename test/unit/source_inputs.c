#include "test/unit/harness.h"

#include "adapters/core/code/source_inputs.h"
#include "util/numbers.h"

static bool has_unseen_inputs(const char *source, const char *option) {
    struct text words = {.data = (char *)option, .size = option ? strlen(option) + 1 : 0};
    return source_has_unseen_inputs(source, &words);
}

UNIT_TEST(every_spelling_is_found) {
    static const char *const sources[] = {
        "#include \"a\"",
        " #\t import \"a\"",
        "#include_next <a>",
        "char a[] = {\n#embed \"a\"\n};",
        "#/* */include \"a\"",
        "%:include \"a\"",
        "%\\\n:include \"a\"",
        "?\?=include \"a\"",
        "#inc\\\nlude \"a\"",
        "#inc\\ \r\nlude \"a\"",
        "#im?\?/\nport \"a\"",
        "#if __has_include(\"a\")",
        "#if __has_\\\nembed(\"a\")",
        "#define JOIN(a, b) a##b\n#if JOIN(__has, _include)(\"a\")",
        "char when[] = __DATE__;",
        "char when[] = __TIME__;",
        "__asm__(\".incbin \\\"a\\\"\");",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_string_equal(has_unseen_inputs(sources[i], NULL) ? "" : sources[i], "");
    }
    assert_true(has_unseen_inputs("#if HAS", "-DHAS=__has_include(\"a\")"));
    assert_true(has_unseen_inputs("", "-Ifolder"));
}

UNIT_TEST(ordinary_source_has_none) {
    assert_false(has_unseen_inputs("", NULL));
    assert_false(has_unseen_inputs("#line 1 \"include/a.c\"\n"
                                   "// We include the halo, and import nothing.\n"
                                   "#define JOIN(a, as) \\\n a##as\n"
                                   "int plasma = a ? b % 3 : __LINE__; \\",
                                   "-DINCLUDE=1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_is_found),
        cmocka_unit_test(ordinary_source_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
