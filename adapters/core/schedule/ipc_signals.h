// The signals of one event, in memory that its processes share. They are numbered from 1, and may
// end in any order. There is no lock that a dying process could leave taken. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_IPC_SIGNALS_H
#define YOKE_CORE_SCHEDULE_IPC_SIGNALS_H

#include <stdbool.h>
#include <ur_api.h>

struct ipc_signals;

enum signal_state {
    SIGNAL_DONE,
    SIGNAL_PENDING,
    SIGNAL_FAILED,   // The work before it did.
    SIGNAL_ORPHANED, // Its process has died.
};

ur_result_t ipc_signals_create_file(int *file);
// The file stays the caller's.
ur_result_t ipc_signals_map(int file, struct ipc_signals **signals);
void ipc_signals_unmap(struct ipc_signals *signals);

// Numbers a pending signal of this process, which nobody waits for yet. While too many are pending
// it waits. Sets what to call ipc_signal_finish with, on any thread, also if it is never published.
uint64_t ipc_signals_begin(struct ipc_signals *signals, uint64_t process, void **signal);
void ipc_signal_finish(void *signal);
// Makes it the one that the event stands for.
void ipc_signals_publish(struct ipc_signals *signals, uint64_t number);
// Ends all that the process has pending.
void ipc_signals_fail(struct ipc_signals *signals, uint64_t process);

// 0, which is done, before the first.
uint64_t ipc_signals_latest(struct ipc_signals *signals);
// Both notice within a tenth of a second that the signal's process has died.
enum signal_state ipc_signals_query(struct ipc_signals *signals, uint64_t number);
enum signal_state ipc_signals_wait(struct ipc_signals *signals, uint64_t number);

#endif
