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

ur_result_t rounds_run(struct entrant *entrants, size_t count, size_t rounds) {
    for (size_t round = 0; round <= rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            struct entrant *entrant = &entrants[(round + turn) % count];
            TRY(entrant->take_turn(entrant->state, &entrant->times[round > 0 ? round - 1 : 0]));
        }
    }
    // Backwards, so that the first entrant's times are still in order for the others' ratios.
    for (size_t i = count; i-- > 0;) {
        struct entrant *entrant = &entrants[i];
        double ratios[MAX_ROUNDS];
        for (size_t round = 0; round < rounds; round++) {
            ratios[round] = entrant->times[round] / entrants[0].times[round];
        }
        entrant->ratio = sort_for_median(ratios, rounds);
        entrant->median = sort_for_median(entrant->times, rounds);
        entrant->spread =
            (entrant->times[rounds * 3 / 4] - entrant->times[rounds / 4]) / entrant->median;
    }
    return UR_RESULT_SUCCESS;
}
