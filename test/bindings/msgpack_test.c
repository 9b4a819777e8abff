// The MessagePack reader, on the encodings that compilers' notes do not happen to use.
#include "test/unit/harness.h"

#include "adapters/hip/msgpack.h"

#define BYTES(literal) ((struct bytes){(const unsigned char *)(literal), sizeof(literal) - 1})

UNIT_TEST(every_type_is_skipped_exactly) {
    const struct bytes values[] = {
        BYTES("\x7f"),           BYTES("\xff"),
        BYTES("\xc0"),           BYTES("\xc3"),
        BYTES("\xa2xy"),         BYTES("\xc4\1x"),
        BYTES("\xc5\0\1x"),      BYTES("\xc6\0\0\0\1x"),
        BYTES("\xc7\1tx"),       BYTES("\xc8\0\1tx"),
        BYTES("\xc9\0\0\0\1tx"), BYTES("\xcawxyz"),
        BYTES("\xcbstuvwxyz"),   BYTES("\xccz"),
        BYTES("\xcdyz"),         BYTES("\xcewxyz"),
        BYTES("\xcfstuvwxyz"),   BYTES("\xd0z"),
        BYTES("\xd1yz"),         BYTES("\xd2wxyz"),
        BYTES("\xd3stuvwxyz"),   BYTES("\xd4tz"),
        BYTES("\xd5tyz"),        BYTES("\xd6twxyz"),
        BYTES("\xd7tstuvwxyz"),  BYTES("\xd8tstuvwxyzstuvwxyz"),
        BYTES("\xd9\1x"),        BYTES("\xda\0\1x"),
        BYTES("\xdb\0\0\0\1x"),  BYTES("\x92\x90\x81\1\2"),
        BYTES("\xdc\0\1\1"),     BYTES("\xdd\0\0\0\1\1"),
        BYTES("\xde\0\1\1\2"),   BYTES("\xdf\0\0\0\1\1\2"),
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct bytes whole = values[i];
        struct bytes truncated = {whole.data, whole.size - 1};
        assert_true(msgpack_skip(&whole));
        assert_int_equal(whole.size, 0);
        assert_false(msgpack_skip(&truncated));
    }
}

UNIT_TEST(a_key_is_found_past_nested_values) {
    const struct bytes map = BYTES("\x83\xa1x\x81\xa1y\1\7\x90\xa1y\xcd\1\2");
    struct bytes value;
    uint64_t number = 0;
    assert_true(msgpack_find(map, "y", &value));
    assert_true(msgpack_unsigned(value, &number));
    assert_int_equal(number, 0x102);
    assert_false(msgpack_string(value, &value));
    assert_false(msgpack_find(map, "z", &value));
}

UNIT_TEST(impossible_counts_and_depths_are_refused) {
    static unsigned char nested[1 << 20];
    memset(nested, 0x91, sizeof nested);
    struct bytes value;
    assert_false(msgpack_skip(&(struct bytes){nested, sizeof nested}));
    assert_false(msgpack_skip(&BYTES("\xdf\xff\xff\xff\xff\1\1")));
    assert_false(msgpack_find(BYTES("\xdf\xff\xff\xff\xff\1\1"), "x", &value));
    assert_false(msgpack_skip(&BYTES("\xc1")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_skipped_exactly),
        cmocka_unit_test(a_key_is_found_past_nested_values),
        cmocka_unit_test(impossible_counts_and_depths_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
