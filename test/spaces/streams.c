#include "test/spaces/harness.h"

// Takes some milliseconds, so that work which is not ordered after it finds the old value.
static void store_late(uint32_t *cell, uint32_t value) {
    assert_ok(yoke_for_each((i, 1), (cell, value), {
        uint32_t mixed = *cell | 1;
        for (uint32_t turn = 0; turn < 4000000; turn++) {
            mixed = mixed * mixed + turn;
        }
        *cell = mixed == 12345 ? 0 : value;
    }));
}

static void copy_cell(uint32_t *to, const uint32_t *from) {
    assert_ok(yoke_for_each((i, 1), (to, from), *to = *from));
}

static uint32_t read_cell(const uint32_t *cell) {
    uint32_t found = 0;
    assert_ok(yoke_copy(&found, cell, sizeof found));
    return found;
}

TEST(a_stream_follows_another) {
    uint32_t *cells = must(yoke_calloc(YOKE_DEVICE, 3, sizeof *cells));
    yoke_stream_t *own = yoke_stream_here();
    yoke_place_t *place = yoke_here();
    yoke_stream_t *other = must(yoke_stream_create());
    for (uint32_t value = 1; value <= 3; value++) {
        assert_ok(yoke_stream_enter(other));
        assert_ptr_equal(yoke_stream_here(), other);
        assert_ptr_equal(yoke_here(), place);
        store_late(cells, value);
        assert_ok(yoke_leave());
        assert_ok(yoke_stream_follow(other));
        assert_ok(yoke_stream_follow(own));
        copy_cell(cells + 1, cells);
        assert_int_equal(read_cell(cells + 1), value);
    }
    assert_ok(yoke_stream_destroy(other));
    assert_ok(yoke_free(cells));
}

TEST(a_new_stream_starts_after_the_places_own) {
    uint32_t *cells = must(yoke_calloc(YOKE_DEVICE, 2, sizeof *cells));
    for (uint32_t value = 1; value <= 3; value++) {
        store_late(cells, value);
        yoke_stream_t *stream = yoke_stream_create();
        assert_ok(yoke_stream_enter(stream));
        copy_cell(cells + 1, cells);
        assert_ok(yoke_leave());
        assert_int_equal(read_cell(cells + 1), value);
        assert_ok(yoke_stream_destroy(stream));
    }
    assert_ok(yoke_free(cells));
}

TEST(a_plain_copy_waits_for_every_stream) {
    uint32_t *cell = must(yoke_calloc(YOKE_DEVICE, 1, sizeof *cell));
    yoke_stream_t *stream = yoke_stream_create();
    assert_ok(yoke_stream_enter(stream));
    store_late(cell, 7);
    assert_ok(yoke_leave());
    assert_int_equal(read_cell(cell), 7);
    assert_ok(yoke_stream_destroy(stream));
    assert_ok(yoke_free(cell));
}

TEST(a_stream_follows_one_of_another_place) {
    if (!has_space(YOKE_PINNED)) {
        skip();
    }
    uint32_t *cells = must(yoke_calloc(YOKE_PINNED, 2, sizeof *cells));
    yoke_stream_t *own = yoke_stream_here();
    for (uint32_t value = 1; value <= 3; value++) {
        store_late(cells, value);
        assert_ok(yoke_enter(yoke_host()));
        assert_ok(yoke_stream_follow(own));
        copy_cell(cells + 1, cells);
        assert_ok(yoke_wait());
        assert_ok(yoke_leave());
        assert_int_equal(cells[1], value);
    }
    assert_ok(yoke_free(cells));
}

TEST(asynchronous_copies_keep_the_streams_order) {
    uint32_t *cell = must(yoke_calloc(YOKE_DEVICE, 1, sizeof *cell));
    FOR_EACH_SPACE(space) {
        uint32_t *between = must(yoke_calloc(space, 1, sizeof *between));
        uint32_t found = 0;
        store_late(cell, space);
        assert_ok(yoke_copy_async(between, cell, sizeof *cell));
        assert_ok(yoke_copy_async(&found, between, sizeof found));
        assert_ok(yoke_wait());
        assert_int_equal(found, space);
        assert_refused("the copy needs 5", yoke_copy_async(between, cell, 5));
        assert_ok(yoke_free(between));
    }
    assert_ok(yoke_free(cell));
}

TEST(a_halo_is_copied_beside_a_loop) {
    yoke_block_t grid;
    assert_ok(yoke_block_create(&grid, YOKE_DEVICE, int32_t, 10, 7));
    yoke_view_t edge;
    yoke_view_t halo;
    assert_ok(yoke_view_slice(&edge, grid.view, 0, 8, 9));
    assert_ok(yoke_view_slice(&halo, grid.view, 0, 0, 1));
    yoke_stream_t *own = yoke_stream_here();
    yoke_stream_t *exchange = must(yoke_stream_create());
    assert_ok(yoke_for_each((j, 7), (YOKE_VIEW(int32_t, edge)), yoke_at(edge, 0, j) = 1 + j));

    assert_ok(yoke_stream_enter(exchange));
    assert_ok(yoke_stream_follow(own));
    assert_ok(yoke_deep_copy_async(halo, edge));
    assert_ok(yoke_leave());
    assert_ok(
        yoke_for_each_2d((i, 1, 8), (j, 7), (YOKE_VIEW(int32_t, grid)), yoke_at(grid, i, j) = 100));
    assert_ok(yoke_stream_follow(exchange));

    int64_t total = 0;
    assert_ok(yoke_for_each_2d((i, 10), (j, 7), (YOKE_VIEW(int32_t, grid), YOKE_SUM(total)),
                               total += yoke_at(grid, i, j)));
    assert_int_equal(total, 2 * 28 + 49 * 100);
    assert_ok(yoke_stream_destroy(exchange));
    assert_ok(yoke_block_destroy(&grid));
}

TEST(a_destroyed_stream_serves_those_in_it_and_no_others) {
    uint32_t *cell = must(yoke_calloc(YOKE_DEVICE, 1, sizeof *cell));
    yoke_stream_t *stream = yoke_stream_create();
    assert_ok(yoke_stream_enter(stream));
    assert_ok(yoke_stream_destroy(stream));
    store_late(cell, 5);
    assert_ok(yoke_leave());
    assert_int_equal(read_cell(cell), 5);
    assert_refused("has been destroyed", yoke_stream_enter(stream));
    assert_refused("has been destroyed", yoke_stream_follow(stream));
    assert_refused("has been destroyed", yoke_stream_destroy(stream));
    assert_refused("ends with the place", yoke_stream_destroy(yoke_stream_here()));
    assert_refused("the stream is null", yoke_stream_follow(NULL));
    assert_ok(yoke_stream_destroy(NULL));
    assert_ok(yoke_free(cell));
}

static bool sum_in_a_new_stream(int64_t *total, int64_t amount) {
    yoke_stream_t *stream = yoke_stream_create();
    return !(yoke_stream_enter(stream) ||
             yoke_for_each((i, 300), (amount, YOKE_SUM_INTO(sum, total + 1)), sum += amount) ||
             yoke_for_each((i, 1), (total), total[0] += total[1]) || yoke_leave() ||
             yoke_stream_destroy(stream));
}

static int64_t sum_in_new_streams(int32_t amount) {
    int64_t *total = yoke_calloc(YOKE_HERE, 2, sizeof *total);
    int64_t found = -1;
    for (int round = 0; total && round < 10; round++) {
        if (sum_in_a_new_stream(total, amount)) {
            yoke_copy(&found, total, sizeof *total);
        }
    }
    yoke_free(total);
    return found;
}

TEST(threads_make_and_end_streams_side_by_side) {
    assert_four_workers(sum_in_new_streams, 3000);
}

int run_stream_tests(void) {
    const struct CMUnitTest streams[] = {
        cmocka_unit_test(a_stream_follows_another),
        cmocka_unit_test(a_new_stream_starts_after_the_places_own),
        cmocka_unit_test(a_plain_copy_waits_for_every_stream),
        cmocka_unit_test(a_stream_follows_one_of_another_place),
        cmocka_unit_test(asynchronous_copies_keep_the_streams_order),
        cmocka_unit_test(a_halo_is_copied_beside_a_loop),
        cmocka_unit_test(a_destroyed_stream_serves_those_in_it_and_no_others),
        cmocka_unit_test(threads_make_and_end_streams_side_by_side),
    };
    return cmocka_run_group_tests(streams, enter_best, leave_best);
}
