#include "test/spaces/harness.h"

enum {
    NX = 7,
    NY = 5,
    NZ = 4,
};

static int32_t label(size_t i, size_t j, size_t k) {
    return (int32_t)(1 + i + 10 * j + 100 * k);
}

static yoke_block_t labelled(yoke_space_t space) {
    int32_t cells[NZ][NY][NX];
    for (size_t n = 0; n < (size_t)NX * NY * NZ; n++) {
        cells[n / NX / NY][n / NX % NY][n % NX] = label(n % NX, n / NX % NY, n / NX / NY);
    }
    yoke_view_t view;
    yoke_block_t block;
    assert_ok(yoke_view_wrap(&view, (int32_t *)cells, NX, NY, NZ));
    assert_ok(yoke_block_clone(&block, space, view));
    return block;
}

// The view holds the labels from (x, y, z) on.
static void assert_labels(yoke_view_t view, size_t x, size_t y, size_t z) {
    yoke_block_t copy;
    assert_ok(yoke_block_clone(&copy, YOKE_HOST, view));
    for (size_t k = 0; k < view.extent[2]; k++) {
        for (size_t j = 0; j < view.extent[1]; j++) {
            for (size_t i = 0; i < view.extent[0]; i++) {
                assert_int_equal(yoke_element(int32_t, copy.view, i, j, k),
                                 label(x + i, y + j, z + k));
            }
        }
    }
    assert_ok(yoke_block_destroy(&copy));
}

static yoke_view_t sliced(yoke_view_t view, unsigned dimension, size_t first, size_t end) {
    assert_ok(yoke_view_slice(&view, view, dimension, first, end));
    return view;
}

TEST(slices_copy_in_every_space) {
    FOR_EACH_SPACE(space) {
        yoke_block_t block = labelled(space);
        assert_int_equal(block.space, space);
        assert_labels(block.view, 0, 0, 0);
        assert_labels(sliced(block.view, 0, 2, 5), 2, 0, 0);
        assert_labels(sliced(block.view, 1, 4, 5), 0, 4, 0);
        assert_labels(sliced(block.view, 2, 1, 3), 0, 0, 1);
        assert_labels(sliced(sliced(sliced(block.view, 0, 1, 6), 1, 1, 3), 2, 2, 4), 1, 1, 2);
        assert_labels(sliced(block.view, 0, NX, NX), 0, 0, 0);

        // These interleave, as a periodic halo does.
        assert_ok(yoke_deep_copy(sliced(block.view, 0, 0, 2), sliced(block.view, 0, 5, 7)));
        assert_labels(sliced(block.view, 0, 0, 2), 5, 0, 0);
        assert_labels(sliced(block.view, 0, 2, 7), 2, 0, 0);
        assert_refused("overlaps",
                       yoke_deep_copy(sliced(block.view, 0, 0, 2), sliced(block.view, 0, 1, 3)));
        assert_ok(yoke_block_destroy(&block));
        assert_null(block.view.data);
    }
}

TEST(reinit_zeroes_and_survives_failure) {
    FOR_EACH_SPACE(space) {
        yoke_block_t block = labelled(space);
        assert_refused("overflow", yoke_block_reinit(&block, SIZE_MAX / 4 + 2));
        assert_labels(block.view, 0, 0, 0);
        assert_ok(yoke_block_reinit(&block, 3, 2));
        int32_t cells[6] = {1, 1, 1, 1, 1, 1};
        yoke_view_t view;
        assert_ok(yoke_view_wrap(&view, cells, 3, 2));
        assert_ok(yoke_deep_copy(view, block.view));
        assert_memory_equal(cells, (int32_t[6]){0}, sizeof cells);
        assert_int_equal(yoke_pointer_info(block.view.data).space, space);
        assert_ok(yoke_block_reinit(&block, 0));
        assert_ok(yoke_block_destroy(&block));
    }
}

TEST(mistakes_are_errors) {
    yoke_block_t ints = labelled(YOKE_DEVICE);
    yoke_block_t floats = {0};
    yoke_view_t view;
    const size_t half = (size_t)1 << 32;
    assert_refused("overflow", yoke_block_create(&floats, YOKE_DEVICE, float, half, half));
    assert_refused("has not been created", yoke_block_reinit(&floats, 1));
    assert_ok(yoke_block_create(&floats, YOKE_DEVICE, float, NX, NY, NZ));
    assert_refused("holds float", yoke_deep_copy(floats.view, ints.view));
    assert_refused("7 x 5 x 4 elements, and the source 7 x 4 x 4",
                   yoke_deep_copy(ints.view, sliced(ints.view, 1, 0, 4)));
    assert_refused("not within the extent 5", yoke_view_slice(&view, ints.view, 1, 2, 6));
    assert_refused("not within", yoke_view_slice(&view, ints.view, 1, 3, 2));
    assert_refused("not 3", yoke_view_slice(&view, ints.view, 3, 0, 1));
    assert_refused("passes the end", yoke_view_wrap(&view, (double *)ints.view.data, NX, NY, NZ));
    assert_refused("belongs to a block", yoke_free(ints.view.data));
    assert_refused("holds int32_t", yoke_for_each((i, 1), (YOKE_VIEW(float, ints)), ints[i] = 0));
    assert_ok(yoke_block_destroy(&floats));
    assert_ok(yoke_block_destroy(&ints));
}

static yoke_status_t add_to_all(yoke_view_t cells, int32_t amount) {
    return yoke_for_each_3d((i, cells.extent[0]), (j, cells.extent[1]), (k, cells.extent[2]),
                            (amount, YOKE_VIEW(int32_t, cells)),
                            yoke_at(cells, i, j, k) += amount + (int32_t)yoke_extent(cells, 1));
}

TEST(a_slice_reaches_a_kernel_with_its_extents) {
    yoke_block_t block = labelled(YOKE_DEVICE);
    yoke_view_t part = sliced(sliced(block.view, 0, 2, 4), 1, 1, 4);
    assert_ok(add_to_all(part, 100 - 3));
    assert_labels(part, 2, 1, 1);
    assert_labels(sliced(block.view, 0, 4, NX), 4, 0, 0);
    assert_labels(sliced(block.view, 1, 4, NY), 0, 4, 0);
    assert_ok(yoke_block_destroy(&block));
}

TEST(a_mirror_is_the_block_when_the_host_reaches_it) {
    FOR_EACH_SPACE(space) {
        yoke_block_t block = labelled(space);
        yoke_block_t mirror;
        assert_ok(yoke_block_mirror(&mirror, &block));
        assert_int_equal(mirror.view.data == block.view.data,
                         space != YOKE_DEVICE || here()->unified_memory != YOKE_UNIFIED_OFF);
        assert_ok(yoke_block_destroy(&block));
        assert_int_equal(yoke_element(int32_t, mirror.view, 6, 4, 3), label(6, 4, 3));
        assert_ok(yoke_block_destroy(&mirror));
    }
}

TEST(a_mirror_and_a_copy_to_it_wait_for_the_device) {
    yoke_block_t block = labelled(YOKE_DEVICE);
    yoke_block_t mirror;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 20; i++) {
            assert_ok(add_to_all(block.view, 1 - NY));
        }
        assert_ok(round == 0 ? yoke_block_mirror(&mirror, &block)
                             : yoke_deep_copy(mirror.view, block.view));
        assert_int_equal(yoke_element(int32_t, mirror.view, 6, 4, 3),
                         label(6, 4, 3) + 20 + 20 * round);
    }
    assert_ok(yoke_block_destroy(&mirror));
    assert_ok(yoke_block_destroy(&block));
}

int run_block_tests(void) {
    const struct CMUnitTest blocks[] = {
        cmocka_unit_test(slices_copy_in_every_space),
        cmocka_unit_test(reinit_zeroes_and_survives_failure),
        cmocka_unit_test(mistakes_are_errors),
        cmocka_unit_test(a_slice_reaches_a_kernel_with_its_extents),
        cmocka_unit_test(a_mirror_is_the_block_when_the_host_reaches_it),
        cmocka_unit_test(a_mirror_and_a_copy_to_it_wait_for_the_device),
    };
    return cmocka_run_group_tests(blocks, enter_best, leave_best);
}
