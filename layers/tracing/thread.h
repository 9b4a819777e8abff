// What a thread records, kept apart so that threads share no lock and no cache line. A record is
// never freed: when its thread ends it passes, totals and all, to the next new thread.
#ifndef YOKE_LAYERS_TRACING_THREAD_H
#define YOKE_LAYERS_TRACING_THREAD_H

#include "layers/tracing/line_buffer.h"
#include "layers/tracing/print_tables.h"
#include "util/mutex.h"
#include "util/text.h"

// Only the owner writes these. They are atomic because the summary reads them.
struct function_total {
    _Atomic uint64_t calls;
    _Atomic uint64_t failures;
    _Atomic uint64_t time;
    _Atomic uint64_t longest;
};

struct thread {
    _Alignas(128) struct thread *next;
    atomic_bool is_taken;
    pid_t id;
    struct text scratch;

    unsigned timeline;       // The one that `buffer` is in, counting from 1.
    unsigned named_timeline; // The one that has this thread's name.
    struct line_buffer buffer;
    char call_opening[80]; // A call's event, as far as the millisecond in which it starts.
    size_t call_opening_size;
    uint64_t opening_millisecond;

    struct mutex work_lock;
    void *work_totals; // The summary's tree.
    unsigned work_total_count;
    struct function_total functions[FUNCTION_LIMIT];
};

// The calling thread's record, or null when memory ran out.
struct thread *thread_current(void);
// The first of all records, which `next` links. Thread-safe.
struct thread *thread_list(void);

#endif
