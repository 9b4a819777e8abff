// Signals, and the one lock and condition under which every thread of the mock waits.
#ifndef YOKE_TEST_RIGS_AMD_HSA_SIGNALS_H
#define YOKE_TEST_RIGS_AMD_HSA_SIGNALS_H

#include "test/rigs/amd/hsa/mock.h"

void signals_lock(void);
// Also wakes all who wait.
void signals_unlock_changed(void);
void signals_unlock(void);
// Sleeps until the next change, and drops the lock meanwhile.
void signals_await_change(void);

bool condition_holds(hsa_signal_condition_t condition, hsa_signal_value_t value,
                     hsa_signal_value_t operand);

// A held signal outlives hsa_signal_destroy.
void signal_hold(hsa_signal_t signal);
void signal_drop(hsa_signal_t signal);

// Notes that work ran from `start` until now, and takes 1 from the signal, which may be none.
void signal_complete(hsa_signal_t signal, uint64_t start);

#endif
