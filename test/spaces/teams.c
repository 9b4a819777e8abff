#include "test/spaces/harness.h"

// clang-format off
YOKE_SOURCE(mirrors,
    YOKE_FUNCTION int32_t mirrored(YOKE_LOCAL const int32_t *row, int64_t j, int64_t length) {
        return row[length - 1 - j];
    }
);
// clang-format on

static void check_mirrored_rows(int64_t rows, int64_t length, size_t members) {
    int32_t *x = must(yoke_calloc(YOKE_DEVICE, (size_t)(rows * length), sizeof *x));
    assert_ok(yoke_for_each_team((row, 5, 5 + rows), members,
                                 (mirrors, x, length, YOKE_TEAM_ARRAY(uint8_t, ones, length),
                                  YOKE_TEAM_ARRAY(int32_t, cells, length)),
                                 {
                                     yoke_team_for(j, 0, length) {
                                         cells[j] = 1000 * row + j;
                                         ones[j] = 1;
                                     }
                                     yoke_team_barrier();
                                     yoke_team_for(j, 0, length) {
                                         x[(row - 5) * length + j] +=
                                             mirrored(cells, j, length) + ones[0];
                                     }
                                 }));
    int32_t *found = download(x, (size_t)(rows * length) * sizeof *x);
    for (int64_t i = 0; i < rows * length; i++) {
        assert_int_equal(found[i], 1000 * (5 + i / length) + length - i % length);
    }
    free(found);
    assert_ok(yoke_free(x));
}

TEST(members_share_a_teams_arrays) {
    check_mirrored_rows(0, 10, 0);
    check_mirrored_rows(3, 0, 0);
    check_mirrored_rows(1, 1, 1);
    check_mirrored_rows(301, 45, 7);
    check_mirrored_rows(9, 999, 0);
    check_mirrored_rows(2, 999, 1000000);
}

// More teams than a GPU's loop with results has groups, so a group has several turns.
TEST(a_team_folds_its_members_and_the_loop_its_teams) {
    const int64_t rows = (int64_t)here()->compute_units * 200 + 1;
    int64_t wrong = 0;
    int64_t teams = 0;
    int32_t largest = 0;
    assert_ok(yoke_for_each_team(
        (row, rows), 24,
        (YOKE_SUM(wrong), YOKE_SUM(teams), YOKE_MAX(largest), YOKE_TEAM_ARRAY(int64_t, own, 1)), {
            double sum = 0;
            float least = INFINITY;
            int64_t most = 0;
            if (yoke_team_member() == 0) {
                own[0] = row;
                teams++;
            }
            yoke_team_for(j, 3, 103) {
                sum += row + j;
                least = min(least, (float)(row + abs(j - 50)));
                most = max(most, j << 32);
            }
            yoke_team_sum(sum);
            yoke_team_min(least);
            yoke_team_max(most);
            yoke_team_barrier();
            wrong += sum != 100 * row + 5250 || least != row || most != 102L << 32 || own[0] != row;
            largest = max(largest, yoke_team_size());
        }));
    assert_int_equal(wrong, 0);
    assert_int_equal(teams, rows);
    assert_true(largest == 1 || largest == 24);
    assert_int_equal(largest, yoke_last_group_size());
}

TEST(a_team_may_leave_its_turn_early) {
    int64_t *total = must(yoke_alloc(YOKE_DEVICE, sizeof *total));
    assert_ok(yoke_for_each_team((row, 1000), 16, (YOKE_SUM_INTO(sum, total)), {
        if (row % 2 == 1) {
            return;
        }
        yoke_team_for(j, 0, 40) {
            if (j >= 30) {
                continue;
            }
            for (;;) {
                sum++;
                break;
            }
        }
    }));
    int64_t found = 0;
    assert_ok(yoke_copy(&found, total, sizeof found));
    assert_int_equal(found, 15000);
    assert_ok(yoke_free(total));
}

TEST(teams_refuse_what_they_cannot_do) {
    const int n = -1;
    assert_refused("arrays up to cells need",
                   yoke_for_each_team((i, 1), 0, (YOKE_TEAM_ARRAY(double, cells, 1 << 28)), ));
    assert_refused("arrays up to cells need",
                   yoke_for_each_team((i, 1), 0, (YOKE_TEAM_ARRAY(double, cells, (size_t)n)), ));
    assert_refused("takes YOKE_TEAM_ARRAY", yoke_for_each_team((i, 1), 0, (YOKE_LOCAL_BYTES(4)), ));
    assert_refused("no local memory", yoke_for_each((i, 1), (YOKE_TEAM_ARRAY(int, cells, 1)), ));
    assert_refused("break cannot end a parallel", yoke_for_each_team((i, 1), 0, (n), break));
    assert_refused("break cannot end yoke_team_for",
                   yoke_for_each_team((i, 1), 0, (n), yoke_team_for(j, 0, 9) if (j) i; else break));
    assert_refused("ends before", yoke_for_each_team((i, n), 0, (n), ));
}

int run_team_tests(void) {
    const struct CMUnitTest teams[] = {
        cmocka_unit_test(members_share_a_teams_arrays),
        cmocka_unit_test(a_team_folds_its_members_and_the_loop_its_teams),
        cmocka_unit_test(a_team_may_leave_its_turn_early),
        cmocka_unit_test(teams_refuse_what_they_cannot_do),
    };
    return cmocka_run_group_tests(teams, enter_best, leave_best);
}
