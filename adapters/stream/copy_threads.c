#include "adapters/stream/copy_threads.h"

#include "util/thread.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *help(void *argument) {
    struct copy_threads *threads = argument;
    // So woken, it takes no core from a thread that is running, such as its owner.
    (void)sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (unsigned calls = threads->calls; !threads->is_ending; calls = threads->calls) {
        threads->task(threads->argument);
        syscall(SYS_futex, &threads->calls, FUTEX_WAIT_PRIVATE, calls, NULL);
    }
    return NULL;
}

// With a condition variable they would wake one after another, each for the mutex.
static void wake(struct copy_threads *threads, size_t count) {
    threads->calls++;
    syscall(SYS_futex, &threads->calls, FUTEX_WAKE_PRIVATE, (int)count);
}

void copy_threads_call(struct copy_threads *threads, size_t count) {
    wake(threads, count);
    while (threads->helper_count < count && thread_start(&threads->helpers[threads->helper_count],
                                                         help, threads, "yoke-copy") == 0) {
        threads->helper_count++;
    }
}

void copy_threads_deinit(struct copy_threads *threads) {
    threads->is_ending = true;
    wake(threads, threads->helper_count);
    for (size_t i = 0; i < threads->helper_count; i++) {
        pthread_join(threads->helpers[i], NULL);
    }
}
