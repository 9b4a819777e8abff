#include "util/quick_lock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

// Only a wake-up that was missed takes this long.
static const struct timespec longest_sleep = {.tv_nsec = 1000000};

void quick_lock_sleep_and_take(struct quick_lock *lock) {
    lock->sleepers++;
    while (!quick_try_lock(lock)) {
        syscall(SYS_futex, &lock->is_taken, FUTEX_WAIT_PRIVATE, true, &longest_sleep);
    }
    lock->sleepers--;
}

void quick_lock_wake_one(struct quick_lock *lock) {
    syscall(SYS_futex, &lock->is_taken, FUTEX_WAKE_PRIVATE, 1);
}
