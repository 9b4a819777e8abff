#include "tools/bench/rounds.h"

#include "util/error.h"

#include <stdlib.h>

static int compare(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double sort_for_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

ur_result_t rounds_run(struct timed_case *cases, size_t count, size_t rounds) {
    for (size_t round = 0; round <= rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            struct timed_case *timed = &cases[(round + turn) % count];
            TRY(timed->take_turn(timed->state, &timed->times[round > 0 ? round - 1 : 0]));
        }
    }
    // Backwards, so that the first case's times are still in order for the others' ratios.
    for (size_t i = count; i-- > 0;) {
        struct timed_case *timed = &cases[i];
        double ratios[MAX_ROUNDS];
        for (size_t round = 0; round < rounds; round++) {
            ratios[round] = timed->times[round] / cases[0].times[round];
        }
        timed->ratio = sort_for_median(ratios, rounds);
        timed->median = sort_for_median(timed->times, rounds);
        timed->spread = (timed->times[rounds * 3 / 4] - timed->times[rounds / 4]) / timed->median;
    }
    return UR_RESULT_SUCCESS;
}
