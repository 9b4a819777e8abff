// How the host's threads wait: they spin briefly, and then sleep.
#ifndef YOKE_HOST_WAITING_H
#define YOKE_HOST_WAITING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Two lines of the cache, since processors fetch them in pairs.
#define OWN_CACHE_LINE _Alignas(128)

// Some times what sleeping and being woken costs.
#define SPIN_NANOSECONDS 100000
#define LONGEST_SPIN_NANOSECONDS 5000000

static inline void cpu_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

// Starts as {0}.
struct spinner {
    unsigned turns;
    uint64_t start;
};

// Pauses for a moment. False once the spinner has gone on for that long.
bool spinner_spin(struct spinner *spinner, uint64_t nanoseconds);

// A count of changes that threads can wait on. Starts as {0}. A waiter reads `count`, then looks at
// the state, and only then waits.
struct changes {
    atomic_uint count;
    atomic_uint sleepers;
};

void changes_announce(struct changes *changes);
// Whether the count left `seen` within that time.
bool changes_spin(struct changes *changes, unsigned seen, uint64_t nanoseconds);
// Returns once the count has left `seen`.
void changes_sleep(struct changes *changes, unsigned seen);

#endif
