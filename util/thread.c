#include "util/thread.h"

#include "util/numbers.h"

#include <signal.h>

int thread_start(pthread_t *thread, void *(*run)(void *), void *argument, const char *name) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked;
    sigset_t own;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &own);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    if (error == 0) {
        pthread_setname_np(*thread, name);
    }
    return error;
}
