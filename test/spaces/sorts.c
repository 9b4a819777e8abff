#include "test/spaces/harness.h"

#include <float.h>

#define COMES_BEFORE(a, b) ((a) < (b) || (!isnan((double)(a)) && isnan((double)(b))))

// Each value is its key's first place. If every key still has its bits, and the pairs rise
// strictly, then none is lost or doubled and equal keys have kept their order. One more element
// than is sorted must stay.
#define CHECK_SORT(type, count, element)                                                           \
    do {                                                                                           \
        const size_t n = count;                                                                    \
        __typeof__(type) *given = must(malloc((n + 1) * sizeof(type)));                            \
        for (size_t i = 0; i <= n; i++) {                                                          \
            given[i] = (type)(element);                                                            \
        }                                                                                          \
        __typeof__(type) *keys = upload(given, (n + 1) * sizeof(type));                            \
        uint32_t *values = first_places(n + 1);                                                    \
        assert_ok(yoke_sort_by_key(keys, values, n));                                              \
        __typeof__(type) *sorted = download(keys, (n + 1) * sizeof(type));                         \
        uint32_t *places = download(values, (n + 1) * sizeof *values);                             \
        for (size_t i = 0; i <= n; i++) {                                                          \
            assert_true(i < n ? places[i] < n : places[i] == n);                                   \
            assert_true(memcmp((void *)&sorted[i], (void *)&given[places[i]], sizeof(type)) == 0); \
            assert_true(i == 0 || i == n || COMES_BEFORE(sorted[i - 1], sorted[i]) ||              \
                        (!COMES_BEFORE(sorted[i], sorted[i - 1]) && places[i - 1] < places[i]));   \
        }                                                                                          \
        free(given), free(sorted), free(places);                                                   \
        assert_ok(yoke_free(keys) || yoke_free(values));                                           \
    } while (0)

static uint32_t *first_places(size_t count) {
    uint32_t *places = must(yoke_alloc(YOKE_DEVICE, count * sizeof *places));
    assert_ok(yoke_for_each((i, count), (places), places[i] = (uint32_t)i));
    return places;
}

static void check_words(size_t count, uint32_t mask, uint32_t set) {
    CHECK_SORT(uint32_t, count, ((uint32_t)scramble(i) & mask) | set);
}

TEST(any_count_is_sorted_and_equal_keys_keep_their_order) {
    static const size_t counts[] = {0, 1, 2, 33, 4096, 5119, 5120, 5121};
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        check_words(counts[c], UINT32_MAX, 0);
    }
    check_words(many(), 0xFF0381FF, 0);
    check_words(9001, 0, 0);
    check_words(9001, 0x01000001, 0xFEFFFFFE);
}

TEST(integers_sort_by_their_sign_and_all_their_bytes) {
    CHECK_SORT(int8_t, 9001, scramble(i));
    CHECK_SORT(int64_t, 9001,
               i % 9 < 2 ? (uint64_t)INT64_MAX + i % 9 : scramble(i) >> i % 64 ^ -(i % 2));
}

static double hard_real(size_t i) {
    static const double specials[] = {0.0,       -0.0,    NAN,           -NAN,         INFINITY,
                                      -INFINITY, FLT_MAX, -FLT_TRUE_MIN, DBL_TRUE_MIN, -1};
    uint64_t bits = scramble(i);
    return bits % 32 < 10 ? specials[bits % 32] : ldexp((double)(int64_t)bits, (int)(i % 99) - 99);
}

TEST(zeros_are_equal_and_nans_come_last) {
    CHECK_SORT(float, 9001, hard_real(i));
    CHECK_SORT(double, 9001, hard_real(i));
}

TEST(keys_may_have_no_values) {
    uint16_t *keys = must(yoke_alloc(YOKE_DEVICE, 10007 * sizeof *keys));
    assert_ok(yoke_for_each((i, 10007), (keys), keys[i] = i * 5003 % 10007 * 6));
    assert_ok(yoke_sort(keys, 10007));
    uint16_t *sorted = download(keys, 10007 * sizeof *keys);
    for (int i = 0; i < 10007; i++) {
        assert_int_equal(sorted[i], i * 6);
    }
    free(sorted);
    assert_ok(yoke_free(keys));
}

// The last byte of the memory follows the values.
#define CHECK_VALUES(size, offset)                                                                 \
    do {                                                                                           \
        struct value {                                                                             \
            uint8_t bytes[size];                                                                   \
        } *values = (struct value *)(memory + (offset));                                           \
        assert_ok(yoke_copy(values, given, COUNT * sizeof *values + 1));                           \
        assert_ok(yoke_for_each((i, COUNT), (keys), keys[i] = i < 3000 ? 200 : 7));                \
        assert_ok(yoke_sort_by_key(keys, values, COUNT));                                          \
        struct value *found = download(values, COUNT * sizeof *values + 1);                        \
        assert_memory_equal(found, given + 3000 * sizeof *found, (COUNT - 3000) * sizeof *found);  \
        assert_memory_equal(found + COUNT - 3000, given, 3000 * sizeof *found);                    \
        assert_memory_equal(found + COUNT, given + COUNT * sizeof *found, 1);                      \
        free(found);                                                                               \
    } while (0)

TEST(values_may_have_any_size_and_alignment) {
    enum {
        COUNT = 5001
    };
    static uint8_t given[COUNT * 24 + 1];
    for (size_t i = 0; i < sizeof given; i++) {
        given[i] = (uint8_t)scramble(i);
    }
    uint8_t *keys = must(yoke_alloc(YOKE_DEVICE, COUNT));
    char *memory = must(yoke_alloc(YOKE_DEVICE, sizeof given));
    CHECK_VALUES(24, 0);
    CHECK_VALUES(8, 1);
    assert_ok(yoke_free(keys) || yoke_free(memory));
}

TEST(a_sort_refuses_what_it_cannot_do) {
    int32_t *x = must(yoke_alloc(YOKE_DEVICE, 10 * sizeof *x));
    double *none = NULL;
    assert_ok(yoke_sort_by_key(none, none, 0));
    assert_refused("none is null", yoke_sort(none, 1));
    assert_refused("none is null", yoke_sort_by_key(x, none, 1));
    assert_refused("passes the end", yoke_sort(x, 11));
    assert_refused("passes the end", yoke_sort_by_key(x, (double *)x + 3, 3));
    assert_refused("cannot have", yoke_sort(x, (size_t)-2));
    assert_refused("x and x overlap", yoke_sort_by_key(x, x, 2));
    assert_refused("keys are numbers", yoke_sort((void *)x, 2));
    assert_refused("points to const", yoke_sort_by_key(x, (const int32_t *)x + 5, 2));
    assert_ok(yoke_free(x));
}

int run_sort_tests(void) {
    const struct CMUnitTest sorts[] = {
        cmocka_unit_test(any_count_is_sorted_and_equal_keys_keep_their_order),
        cmocka_unit_test(integers_sort_by_their_sign_and_all_their_bytes),
        cmocka_unit_test(zeros_are_equal_and_nans_come_last),
        cmocka_unit_test(keys_may_have_no_values),
        cmocka_unit_test(values_may_have_any_size_and_alignment),
        cmocka_unit_test(a_sort_refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(sorts, enter_best, leave_best);
}
