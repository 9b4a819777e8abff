#include "adapters/host/waiting.h"

#include "util/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TURNS_BETWEEN_CLOCKS = 32,
    // After this long, the awaited thread may well be queued behind this one on the same core.
    YIELD_NANOSECONDS = 10000,
};

bool spinner_spin(struct spinner *spinner, uint64_t nanoseconds) {
    cpu_relax();
    if (++spinner->turns % TURNS_BETWEEN_CLOCKS != 0) {
        return true;
    }
    uint64_t now = clock_now();
    if (spinner->turns == TURNS_BETWEEN_CLOCKS) {
        spinner->start = now;
    }
    if (now - spinner->start >= nanoseconds) {
        return false;
    }
    if (now - spinner->start >= YIELD_NANOSECONDS) {
        sched_yield();
    }
    return true;
}

void changes_announce(struct changes *changes) {
    atomic_fetch_add(&changes->count, 1);
    if (atomic_load(&changes->sleepers) > 0) {
        syscall(SYS_futex, &changes->count, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

bool changes_spin(struct changes *changes, unsigned seen, uint64_t nanoseconds) {
    struct spinner spinner = {0};
    while (atomic_load(&changes->count) == seen) {
        if (!spinner_spin(&spinner, nanoseconds)) {
            return false;
        }
    }
    return true;
}

void changes_sleep(struct changes *changes, unsigned seen) {
    atomic_fetch_add(&changes->sleepers, 1);
    while (atomic_load(&changes->count) == seen) {
        syscall(SYS_futex, &changes->count, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    }
    atomic_fetch_sub(&changes->sleepers, 1);
}
