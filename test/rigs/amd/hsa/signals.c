#include "test/rigs/amd/hsa/signals.h"

#include "util/clock.h"
#include "util/list.h"

#include <hsa/amd_hsa_signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#define NANOSECONDS_PER_SECOND 1000000000

// HIP reads the first part itself.
struct signal {
    amd_signal_t shared;
    atomic_uint holds;
};

struct handler {
    struct list link;
    hsa_signal_t signal;
    hsa_signal_condition_t condition;
    hsa_signal_value_t operand;
    hsa_amd_signal_handler function;
    void *data;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct list handlers = LIST_INITIALIZER(handlers);

void signals_lock(void) {
    pthread_mutex_lock(&lock);
}

void signals_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void signals_unlock_changed(void) {
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&changed);
}

void signals_await_change(void) {
    pthread_cond_wait(&changed, &lock);
}

static struct signal *signal_of(hsa_signal_t handle) {
    return (struct signal *)handle.handle;
}

void signal_hold(hsa_signal_t signal) {
    signal_of(signal)->holds++;
}

void signal_drop(hsa_signal_t signal) {
    if (--signal_of(signal)->holds == 0) {
        free(signal_of(signal));
    }
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t consumer_count,
                               const hsa_agent_t *consumers, hsa_signal_t *created) {
    (void)consumer_count, (void)consumers;
    struct signal *signal = aligned_alloc(_Alignof(struct signal), sizeof *signal);
    if (signal == NULL) {
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    *signal = (struct signal){{.kind = AMD_SIGNAL_KIND_USER, .value = value}, 1};
    created->handle = (uintptr_t)signal;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t consumer_count,
                                   const hsa_agent_t *consumers, uint64_t attributes,
                                   hsa_signal_t *created) {
    (void)attributes;
    return hsa_signal_create(value, consumer_count, consumers, created);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
    if (signal.handle == 0) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    signal_drop(signal);
    return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
    return __atomic_load_n(&signal_of(signal)->shared.value, __ATOMIC_SEQ_CST);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
    signals_lock();
    __atomic_store_n(&signal_of(signal)->shared.value, value, __ATOMIC_SEQ_CST);
    signals_unlock_changed();
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_store_screlease(signal, value);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_store_screlease(signal, value);
}

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    signals_lock();
    __atomic_add_fetch(&signal_of(signal)->shared.value, value, __ATOMIC_SEQ_CST);
    signals_unlock_changed();
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_add_relaxed(signal, -value);
}

bool condition_holds(hsa_signal_condition_t condition, hsa_signal_value_t value,
                     hsa_signal_value_t operand) {
    switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == operand;
    case HSA_SIGNAL_CONDITION_NE:
        return value != operand;
    case HSA_SIGNAL_CONDITION_LT:
        return value < operand;
    default:
        return value >= operand;
    }
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout,
                                             hsa_wait_state_t state) {
    (void)state;
    uint64_t now = clock_now();
    uint64_t end = timeout < UINT64_MAX - now ? now + timeout : UINT64_MAX;
    const struct timespec deadline = {(time_t)(end / NANOSECONDS_PER_SECOND),
                                      (long)(end % NANOSECONDS_PER_SECOND)};
    signal_hold(signal);
    signals_lock();
    while (!condition_holds(condition, hsa_signal_load_relaxed(signal), operand) &&
           pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    hsa_signal_value_t value = hsa_signal_load_relaxed(signal);
    signals_unlock();
    signal_drop(signal);
    return value;
}

void signal_complete(hsa_signal_t signal, uint64_t start) {
    if (signal.handle != 0) {
        signal_of(signal)->shared.start_ts = start;
        signal_of(signal)->shared.end_ts = clock_now();
        hsa_signal_subtract_relaxed(signal, 1);
    }
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
    (void)agent;
    time->start = signal_of(signal)->shared.start_ts;
    time->end = signal_of(signal)->shared.end_ts;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t *time) {
    time->start = signal_of(signal)->shared.start_ts;
    time->end = signal_of(signal)->shared.end_ts;
    return HSA_STATUS_SUCCESS;
}

static struct handler *take_due_handler(hsa_signal_value_t *value) {
    signals_lock();
    for (;; signals_await_change()) {
        LIST_FOR_EACH(link, &handlers) {
            struct handler *handler = CONTAINER_OF(link, struct handler, link);
            *value = hsa_signal_load_relaxed(handler->signal);
            if (condition_holds(handler->condition, *value, handler->operand)) {
                list_remove(link);
                signals_unlock();
                return handler;
            }
        }
    }
}

static void add_handler(struct handler *handler) {
    signals_lock();
    list_append(&handlers, &handler->link);
    signals_unlock_changed();
}

static void *run_handlers(void *unused) {
    for (;;) {
        hsa_signal_value_t value = 0;
        struct handler *handler = take_due_handler(&value);
        if (handler->function(value, handler->data)) {
            add_handler(handler);
        } else {
            signal_drop(handler->signal);
            free(handler);
        }
    }
    return unused;
}

static void start_handler_thread(void) {
    start_thread(run_handlers, NULL);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand,
                                          hsa_amd_signal_handler function, void *data) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_handler_thread);
    struct handler *handler = allocate_record(sizeof *handler);
    *handler = (struct handler){{0}, signal, condition, operand, function, data};
    signal_hold(signal);
    add_handler(handler);
    return HSA_STATUS_SUCCESS;
}
