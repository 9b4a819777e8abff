#include "layers/tracing/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct thread *_Atomic first;
static _Thread_local struct thread *current;
static pthread_key_t exit_key;
static bool has_exit_key;

static void give_back(void *record) {
    current = NULL;
    ((struct thread *)record)->is_taken = false;
}

static void create_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, give_back) == 0;
}

static struct thread *take_record(void) {
    for (struct thread *thread = first; thread; thread = thread->next) {
        if (!thread->is_taken && !atomic_exchange(&thread->is_taken, true)) {
            return thread;
        }
    }
    struct thread *thread = aligned_alloc(_Alignof(struct thread), sizeof *thread);
    if (thread) {
        memset(thread, 0, sizeof *thread);
        thread->is_taken = true;
        thread->next = first;
        while (!atomic_compare_exchange_weak(&first, &thread->next, thread)) {
        }
    }
    return thread;
}

__attribute__((noinline)) static struct thread *register_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    current = take_record();
    if (current) {
        current->id = gettid();
        current->named_timeline = 0;
        if (has_exit_key) {
            pthread_setspecific(exit_key, current);
        }
    }
    return current;
}

struct thread *thread_current(void) {
    return current ? current : register_thread();
}

struct thread *thread_list(void) {
    return first;
}
