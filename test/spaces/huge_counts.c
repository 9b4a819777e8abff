// Counts that do not fit in an int.
#include "test/spaces/harness.h"

static const int64_t n = ((int64_t)1 << 31) + 4099;

TEST(a_scan_passes_2_to_the_31) {
    uint32_t *x = must(yoke_alloc(YOKE_DEVICE, (size_t)n * sizeof *x));
    int64_t wrong = 0;
    assert_ok(yoke_for_each((i, n), (x), x[i] = 3));
    assert_ok(yoke_exclusive_scan(x, x, (size_t)n));
    assert_ok(yoke_for_each((i, n), (x, YOKE_SUM(wrong)), wrong += x[i] != (uint32_t)(3 * i)));
    assert_int_equal(wrong, 0);
    assert_ok(yoke_free(x));
}

// Only the start of the indices is written, so the rest takes no memory on the host.
TEST(a_compaction_passes_2_to_the_31) {
    uint32_t *indices = must(yoke_alloc(YOKE_DEVICE, (size_t)n * sizeof *indices));
    int64_t count = 0;
    int64_t wrong = 0;
    assert_ok(yoke_compact(indices, &count, (i, n), (n), i % 4096 == 1));
    assert_int_equal(count, (1 << 19) + 2);
    assert_ok(
        yoke_for_each((j, count), (indices, YOKE_SUM(wrong)), wrong += indices[j] != 4096 * j + 1));
    assert_int_equal(wrong, 0);
    assert_ok(yoke_free(indices));
}

TEST(a_sort_passes_2_to_the_31) {
    uint8_t *keys = must(yoke_alloc(YOKE_DEVICE, (size_t)n));
    int64_t wrong = 0;
    assert_ok(yoke_for_each((i, n), (keys), keys[i] = i < 1000 ? 9 : i % 2));
    assert_ok(yoke_sort(keys, (size_t)n));
    assert_ok(yoke_for_each((i, n), (keys, n, YOKE_SUM(wrong)),
                            wrong += keys[i] != (i >= n - 1000 ? 9 : i > (n - 1000) / 2)));
    assert_int_equal(wrong, 0);
    assert_ok(yoke_free(keys));
}

TEST(a_location_passes_2_to_the_31) {
    int64_t most = 0;
    int64_t where = -1;
    assert_ok(yoke_for_each((i, n), (YOKE_MAX(most), YOKE_LOCATION(where)), if (i >> 12 > most) {
        most = i >> 12;
        where = i;
    }));
    assert_int_equal(where, n - 3);
}

int main(void) {
    const struct CMUnitTest huge_counts[] = {
        cmocka_unit_test(a_scan_passes_2_to_the_31),
        cmocka_unit_test(a_compaction_passes_2_to_the_31),
        cmocka_unit_test(a_sort_passes_2_to_the_31),
        cmocka_unit_test(a_location_passes_2_to_the_31),
    };
    return cmocka_run_group_tests(huge_counts, enter_best, leave_best);
}
