#include "test/unit/harness.h"

#include "util/span.h"
#include "util/text.h"

UNIT_TEST(grows_and_stays_terminated) {
    struct text text = {0};
    assert_string_equal(text_string(&text), "");
    for (int i = 0; i < 1000; i++) {
        text_format(&text, "%03d", i);
    }
    text_append(&text, "a\0b", 3);
    assert_int_equal(text.size, 3003);
    assert_memory_equal(text.data + 2997, "999a\0b", 7);
    text_deinit(&text);
    assert_null(text.data);
}

UNIT_TEST(failure_is_sticky) {
    struct text text = {0};
    text_add(&text, "kept");
    assert_null(text_extend(&text, SIZE_MAX - 2));
    text_add(&text, "lost");
    assert_true(text.failed);
    assert_string_equal(text_string(&text), "kept");
    text_deinit(&text);
}

UNIT_TEST(json_is_valid_for_any_bytes) {
    static const char *const cases[][2] = {
        {"a\"b\\c\n", "\"a\\\"b\\\\c\\u000a\""},
        {"é€😀", "\"é€😀\""},
        {"\xff", "\"\\u00ff\""},
        {"\xe2\x82", "\"\\u00e2\\u0082\""},
        {"\xc0\xaf", "\"\\u00c0\\u00af\""},
        {"\xed\xa0\x80", "\"\\u00ed\\u00a0\\u0080\""},
        {"\xf4\x90\x80\x80", "\"\\u00f4\\u0090\\u0080\\u0080\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct text text = {0};
        text_add_json(&text, cases[i][0]);
        assert_string_equal(text_string(&text), cases[i][1]);
        text_deinit(&text);
    }
}

UNIT_TEST(spans_split_and_trim) {
    struct span rest = span_of(" One ;; two words,3 ");
    assert_true(span_is(span_take(&rest, ";,"), "one"));
    assert_int_equal(span_take(&rest, ";,").length, 0);
    assert_true(span_is(span_take(&rest, ";,"), "two words"));
    assert_false(span_is(rest, "33"));
    assert_true(span_is(span_take(&rest, ";,"), "3"));
    assert_int_equal(rest.length, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grows_and_stays_terminated),
        cmocka_unit_test(failure_is_sticky),
        cmocka_unit_test(json_is_valid_for_any_bytes),
        cmocka_unit_test(spans_split_and_trim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
