// Starts the runtime's own threads.
#ifndef YOKE_UTIL_THREAD_H
#define YOKE_UTIL_THREAD_H

#include <pthread.h>

// As pthread_create. Signals are the program's business, so the thread blocks all but its own
// faults, which must reach the program's handlers. `name` has at most 15 characters.
int thread_start(pthread_t *thread, void *(*run)(void *), void *argument, const char *name);

#endif
