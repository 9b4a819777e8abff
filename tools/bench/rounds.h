// Times several ways of doing one thing in turns, so that a machine's drift falls on all alike.
#ifndef YOKE_BENCH_ROUNDS_H
#define YOKE_BENCH_ROUNDS_H

#include <stddef.h>
#include <ur_api.h>

#define MAX_ROUNDS 1001

struct timed_case {
    // Does the thing, checks the result, and gives the time that counts.
    ur_result_t (*take_turn)(void *state, double *seconds);
    void *state;

    double times[MAX_ROUNDS];
    double median;
    double spread; // From the first quartile to the third, as a share of the median.
    double ratio;  // The median, over the rounds, of its time over the first case's.
};

// After one round to warm up. Each round starts with another timed.
ur_result_t rounds_run(struct timed_case *cases, size_t count, size_t rounds);

#endif
