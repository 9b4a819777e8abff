#include "test/spaces/harness.h"

// clang-format off
YOKE_SOURCE(kernels,
    YOKE_GROUP_KERNEL(reverse_groups, (YOKE_GLOBAL int32_t *, cells), (yoke_shape_t, cells_shape),
                      (int32_t, base), (YOKE_LOCAL_ARGUMENT(int32_t), held)) {
        size_t me = yoke_local_id(0);
        held[me] = base + (int32_t)yoke_global_id(0);
        yoke_group_barrier();
        yoke_at(cells, yoke_global_id(0), yoke_global_id(1)) = held[yoke_local_size(0) - 1 - me];
    }
    YOKE_GRID_KERNEL(count_items, (YOKE_GLOBAL uint32_t *, counts)) {
        yoke_atomic_add_u32(&counts[0], 1);
        yoke_grid_barrier();
        if (counts[0] == yoke_global_size(0)) {
            yoke_atomic_add_u32(&counts[1], 1);
        }
    }
);
YOKE_SOURCE(gives_one, YOKE_KERNEL(give, (YOKE_GLOBAL int32_t *, out)) { *out = 1; });
YOKE_SOURCE(gives_two, YOKE_KERNEL(give, (YOKE_GLOBAL int32_t *, out)) { *out = 2; });
// clang-format on

TEST(a_launch_takes_views_values_and_local_memory) {
    yoke_block_t cells;
    yoke_block_t mirror;
    assert_ok(yoke_block_create(&cells, YOKE_DEVICE, int32_t, 16, 3));
    assert_ok(yoke_launch(kernels, reverse_groups, (16, 3), (8, 1),
                          (YOKE_VIEW(int32_t, cells), 40 + 2, YOKE_LOCAL_BYTES(32))));
    assert_int_equal(yoke_last_group_size(), 8);
    assert_ok(yoke_block_mirror(&mirror, &cells));
    for (size_t i = 0; i < 16; i++) {
        assert_int_equal(yoke_element(int32_t, mirror.view, i, 2), 42 + (i ^ 7));
    }
    assert_ok(yoke_block_destroy(&mirror));
    assert_ok(yoke_block_destroy(&cells));
}

TEST(one_site_runs_whichever_source_it_is_given) {
    int32_t *out = must(yoke_alloc(YOKE_DEVICE, sizeof *out));
    for (int i = 0; i < 4; i++) {
        int32_t given = 0;
        assert_ok(yoke_launch(i % 2 ? gives_two : gives_one, give, (1), (0), (out)));
        assert_ok(yoke_copy(&given, out, sizeof given));
        assert_int_equal(given, 1 + i % 2);
    }
    assert_refused("take", yoke_launch(gives_one, take, (1), (0), (out)));
    assert_refused("argument 1", yoke_launch(gives_one, give, (1), (0), (out, 1)));
    assert_refused("2 dimensions", yoke_launch(gives_one, give, (1, 1), (1), (out)));
    assert_ok(yoke_free(out));
}

static uint32_t count_items(size_t items, size_t group_size) {
    uint32_t *counts = must(yoke_calloc(YOKE_DEVICE, 2, sizeof *counts));
    uint32_t found[2];
    assert_ok(yoke_launch_cooperative(kernels, count_items, items, group_size, (counts)));
    assert_ok(yoke_copy(found, counts, sizeof found));
    assert_int_equal(found[0], found[1]);
    assert_ok(yoke_free(counts));
    return found[0];
}

TEST(a_cooperative_launch_sizes_its_grid) {
    assert_int_equal(count_items(0, 4), 0);
    assert_int_equal(count_items(3, 4), 4);
    assert_true(count_items(SIZE_MAX, 4) >= 4);
    assert_true(count_items(SIZE_MAX, 0) >= 1);
    uint32_t *none = NULL;
    assert_refused("cannot run a group",
                   yoke_launch_cooperative(kernels, count_items, 1, 1 << 20, (none)));
}

int run_launch_tests(void) {
    const struct CMUnitTest launches[] = {
        cmocka_unit_test(a_launch_takes_views_values_and_local_memory),
        cmocka_unit_test(one_site_runs_whichever_source_it_is_given),
        cmocka_unit_test(a_cooperative_launch_sizes_its_grid),
    };
    return cmocka_run_group_tests(launches, enter_best, leave_best);
}
