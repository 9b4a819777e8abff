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
YOKE_SOURCE(typed,
    typedef float real;
    typedef YOKE_GLOBAL real *reals;
    YOKE_KERNEL(dot, (real, a), (unsigned char, b), (long, c), (double, d), (reals, out)) {
        out[0] = a, out[1] = b, out[2] = (float)c, out[3] = (float)d;
    }
);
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

TEST(numbers_are_converted_as_in_a_call) {
    float *out = must(yoke_alloc(YOKE_DEVICE, 4 * sizeof *out));
    float found[4];
    assert_ok(yoke_launch(typed, dot, (1), (0), (2, -1, -7.9, UINT64_MAX, out)));
    assert_ok(yoke_copy(found, out, sizeof found));
    assert_memory_equal(found, ((float[]){2, 255, -7, 0x1p64F}), sizeof found);
    assert_ok(yoke_launch(typed, dot, (1), (0), (0.5, 3.5F, (short)-3, 1.5F, (void *)out)));
    assert_ok(yoke_copy(found, out, sizeof found));
    assert_memory_equal(found, ((float[]){0.5F, 3, -3, 1.5F}), sizeof found);
    assert_ok(yoke_free(out));
}

TEST(a_type_that_the_preprocessor_decides_is_not_guessed) {
    static const char *const texts[] = {
        "#if 0\ntypedef int number;\n#else\n#define NUMBER(a) typedef float "
        "a;\nNUMBER(number)\n#endif",
        "#define int float\ntypedef int number;\n#undef int",
    };
    static const yoke_source_t kernel = {
        "YOKE_KERNEL(put, (number, a), (YOKE_GLOBAL float *, out)) { *out = a; }", "kernel", 1};
    float *out = must(yoke_alloc(YOKE_DEVICE, sizeof *out));
    const float given = 3.5F;
    for (size_t t = 0; t < sizeof texts / sizeof *texts; t++) {
        const yoke_source_t types = {texts[t], "types", 1};
        float found = 0;
        assert_ok(yoke_launch(kernel, put, (1), (0), (types, YOKE_TYPED(const float, given), out)));
        assert_ok(yoke_copy(&found, out, sizeof found));
        assert_true(found == given);
    }
    assert_ok(yoke_free(out));
}

TEST(what_a_call_would_not_convert_is_refused) {
    float *out = NULL;
    double *wide = NULL;
    int32_t *whole = NULL;
    size_t n = 1;
    assert_refused("wide points to double, and the parameter out to float",
                   yoke_launch(typed, dot, (1), (0), (1, 1, 1, 1, wide)));
    assert_refused("whole points to int32_t",
                   yoke_launch(typed, dot, (1), (0), (1, 1, 1, 1, whole)));
    assert_refused("n is a number, and the parameter out takes a pointer",
                   yoke_launch(typed, dot, (1), (0), (1, 1, 1, 1, n)));
    assert_refused("out is a pointer, and the parameter c takes a number",
                   yoke_launch(typed, dot, (1), (0), (1, 1, out, 1, out)));
    assert_refused("the uint8_t b cannot hold",
                   yoke_launch(typed, dot, (1), (0), (1, 256.0, 1, 1, out)));
    assert_refused("the parameter a takes a number",
                   yoke_launch(typed, dot, (1), (0), (YOKE_LOCAL_BYTES(4), 1, 1, 1, out)));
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

TEST(the_occupancy_is_what_a_cooperative_launch_gets) {
    yoke_occupancy_t found;
    for (size_t group_size = 0; group_size <= 4; group_size += 4) {
        assert_ok(yoke_occupancy(&found, kernels, count_items, group_size, (0)));
        assert_int_equal(found.groups * found.group_size, count_items(SIZE_MAX, group_size));
        assert_int_equal(found.group_size, yoke_last_group_size());
    }
    assert_ok(yoke_occupancy(&found, kernels, count_items, found.max_group_size, (0)));
    assert_true(found.groups > 0);
    assert_ok(yoke_occupancy(&found, kernels, count_items, found.max_group_size + 1, (0)));
    assert_int_equal(found.groups, 0);
    assert_ok(yoke_occupancy(&found, kernels, reverse_groups, 8, (YOKE_LOCAL_BYTES(32))));
    assert_true(found.groups > 0);
    assert_ok(yoke_occupancy(&found, kernels, reverse_groups, 8, (YOKE_LOCAL_BYTES(1 << 30))));
    assert_int_equal(found.groups, 0);
    assert_refused("is null", yoke_occupancy(NULL, kernels, count_items, 0, (0)));
}

int run_launch_tests(void) {
    const struct CMUnitTest launches[] = {
        cmocka_unit_test(a_launch_takes_views_values_and_local_memory),
        cmocka_unit_test(one_site_runs_whichever_source_it_is_given),
        cmocka_unit_test(numbers_are_converted_as_in_a_call),
        cmocka_unit_test(a_type_that_the_preprocessor_decides_is_not_guessed),
        cmocka_unit_test(what_a_call_would_not_convert_is_refused),
        cmocka_unit_test(a_cooperative_launch_sizes_its_grid),
        cmocka_unit_test(the_occupancy_is_what_a_cooperative_launch_gets),
    };
    return cmocka_run_group_tests(launches, enter_best, leave_best);
}
