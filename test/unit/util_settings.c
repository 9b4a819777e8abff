#include "test/unit/harness.h"

#include "util/settings.h"

#include <stdlib.h>

static uint64_t size_for(const char *value) {
    setenv("YOKE_MEMORY_CACHE", value, 1);
    return setting_number(SETTING_YOKE_MEMORY_CACHE);
}

static bool boolean_for(const char *value) {
    setenv("YOKE_KERNEL_CACHE", value, 1);
    return setting_boolean(SETTING_YOKE_KERNEL_CACHE);
}

UNIT_TEST(sizes_are_read_as_people_type_them) {
    assert_int_equal(size_for("0"), 0);
    assert_int_equal(size_for("4096"), 4096);
    assert_int_equal(size_for("8k"), 8 << 10);
    assert_int_equal(size_for(" 512 MB "), 512 << 20);
    assert_int_equal(size_for("1.5GiB"), UINT64_C(3) << 29);
    assert_int_equal(size_for("2t"), UINT64_C(2) << 40);
}

UNIT_TEST(booleans_are_read_as_people_type_them) {
    assert_false(boolean_for("0") || boolean_for("OFF") || boolean_for(" no") ||
                 boolean_for("False"));
    assert_true(boolean_for("1") && boolean_for("Y") && boolean_for("  "));
}

UNIT_TEST(a_bad_value_gives_the_default_and_one_message) {
    static const char *const values[] = {"-1",          "lots", "1X", "1GG", "99999999999999999999",
                                         "99999999999T"};
    uint64_t fallback = size_for("");
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++) {
        int real = capture_begin();
        uint64_t first = size_for(values[i]);
        uint64_t second = size_for(values[i]);
        const char *message = capture_end(real);
        assert_true(first == fallback && second == fallback);
        assert_contains(message, "YOKE_MEMORY_CACHE");
        assert_contains(message, values[i]);
        assert_string_equal(strchr(message, '\n'), "\n");
    }
}

UNIT_TEST(every_default_is_well_formed) {
    int real = capture_begin();
    for (enum setting i = 0; i < SETTING_COUNT; i++) {
        const struct setting_description *setting = setting_describe(i);
        unsetenv(setting->name);
        if (strcmp(setting->type, "BOOLEAN") == 0) {
            setting_boolean(i);
        } else if (strcmp(setting->type, "TEXT") != 0) {
            setting_number(i);
        }
    }
    assert_string_equal(capture_end(real), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_as_people_type_them),
        cmocka_unit_test(booleans_are_read_as_people_type_them),
        cmocka_unit_test(a_bad_value_gives_the_default_and_one_message),
        cmocka_unit_test(every_default_is_well_formed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
