#include "adapters/core/schedule/ipc_signals.h"

#include "adapters/core/schedule/ipc_handle.h"
#include "adapters/core/schedule/ipc_socket.h"
#include "util/clock.h"
#include "util/error.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define SLOT_COUNT 1024
#define CHECK_NANOSECONDS 50000000

// A slot is one word, so that it is never half written. From the top: the process, the low bits of
// the signal's number, and its state. The low half is a futex.
#define PROCESS_SHIFT (64 - IPC_PROCESS_BITS)
#define NUMBER_SHIFT 2
#define STATE_MASK ((UINT64_C(1) << NUMBER_SHIFT) - 1)
#define NUMBER_MASK (((UINT64_C(1) << PROCESS_SHIFT) - 1) & ~STATE_MASK)
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a slot's low half comes first");

struct ipc_signals {
    _Atomic uint64_t count;
    _Atomic uint64_t latest;
    _Atomic uint64_t checked_at; // When a query last looked for a signal's process.
    // A slot goes to a later signal only once its own has ended.
    _Atomic uint64_t slots[SLOT_COUNT];
};

ur_result_t ipc_signals_create_file(int *file) {
    *file = memfd_create("yoke event", MFD_CLOEXEC);
    if (*file >= 0 && ftruncate(*file, sizeof(struct ipc_signals)) == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                              "cannot make an event's shared memory: %s", strerror(errno));
    ipc_close_file(*file);
    return result;
}

ur_result_t ipc_signals_map(int file, struct ipc_signals **signals) {
    void *pages = mmap(NULL, sizeof **signals, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (pages == MAP_FAILED) {
        return fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, "cannot map an event's shared memory: %s",
                    strerror(errno));
    }
    *signals = pages;
    return UR_RESULT_SUCCESS;
}

void ipc_signals_unmap(struct ipc_signals *signals) {
    munmap(signals, sizeof *signals);
}

static enum signal_state state_of(uint64_t word) {
    return (enum signal_state)(word & STATE_MASK);
}

// Does nothing unless the slot still has that word, and it is pending.
static void end_signal(_Atomic uint64_t *slot, uint64_t word, enum signal_state state) {
    if (state_of(word) == SIGNAL_PENDING &&
        atomic_compare_exchange_strong(slot, &word, (word & ~STATE_MASK) | state)) {
        syscall(SYS_futex, slot, FUTEX_WAKE, INT_MAX);
    }
}

static void check_process(_Atomic uint64_t *slot, uint64_t word) {
    if (ipc_has_ended(word >> PROCESS_SHIFT)) {
        end_signal(slot, word, SIGNAL_ORPHANED);
    }
}

// Goes by the clock, since a program's signal handlers may end every sleep early.
static void wait_for_change(_Atomic uint64_t *slot, uint64_t word) {
    for (uint64_t checked_at = clock_now(); *slot == word;) {
        syscall(SYS_futex, slot, FUTEX_WAIT, (uint32_t)word,
                &(struct timespec){.tv_nsec = CHECK_NANOSECONDS});
        if (clock_now() - checked_at >= CHECK_NANOSECONDS) {
            check_process(slot, word);
            checked_at = clock_now();
        }
    }
}

uint64_t ipc_signals_begin(struct ipc_signals *signals, uint64_t process, void **signal) {
    uint64_t number = ++signals->count;
    _Atomic uint64_t *slot = &signals->slots[number % SLOT_COUNT];
    uint64_t own =
        process << PROCESS_SHIFT | (number << NUMBER_SHIFT & NUMBER_MASK) | SIGNAL_PENDING;
    for (uint64_t word = *slot;; word = *slot) {
        if (state_of(word) == SIGNAL_PENDING) {
            wait_for_change(slot, word);
        } else if (atomic_compare_exchange_strong(slot, &word, own)) {
            *signal = (void *)slot;
            return number;
        }
    }
}

void ipc_signal_finish(void *signal) {
    _Atomic uint64_t *slot = signal;
    end_signal(slot, *slot, SIGNAL_DONE);
}

void ipc_signals_publish(struct ipc_signals *signals, uint64_t number) {
    signals->latest = number;
}

void ipc_signals_fail(struct ipc_signals *signals, uint64_t process) {
    for (_Atomic uint64_t *slot = signals->slots; slot < signals->slots + SLOT_COUNT; slot++) {
        uint64_t word = *slot;
        if (word >> PROCESS_SHIFT == process) {
            end_signal(slot, word, SIGNAL_FAILED);
        }
    }
}

uint64_t ipc_signals_latest(struct ipc_signals *signals) {
    return signals->latest;
}

static enum signal_state state_in(uint64_t word, uint64_t number) {
    bool is_its_own = (word & NUMBER_MASK) == (number << NUMBER_SHIFT & NUMBER_MASK);
    return is_its_own ? state_of(word) : SIGNAL_DONE;
}

enum signal_state ipc_signals_query(struct ipc_signals *signals, uint64_t number) {
    _Atomic uint64_t *slot = &signals->slots[number % SLOT_COUNT];
    uint64_t word = *slot;
    uint64_t now = clock_now();
    // Programs poll, and each check wakes the other process.
    if (state_in(word, number) == SIGNAL_PENDING &&
        now - signals->checked_at >= CHECK_NANOSECONDS) {
        signals->checked_at = now;
        check_process(slot, word);
    }
    return state_in(*slot, number);
}

enum signal_state ipc_signals_wait(struct ipc_signals *signals, uint64_t number) {
    _Atomic uint64_t *slot = &signals->slots[number % SLOT_COUNT];
    uint64_t word = *slot;
    if (state_in(word, number) == SIGNAL_PENDING) {
        wait_for_change(slot, word);
    }
    return state_in(*slot, number);
}
