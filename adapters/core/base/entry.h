// What the generated entry points call besides the functions' bodies.
#ifndef YOKE_CORE_BASE_ENTRY_H
#define YOKE_CORE_BASE_ENTRY_H

#include "adapters/backend/thread.h"
#include "adapters/core/base/object.h"

// Says why `handle` is not a live object of `type`, and returns `code`.
ur_result_t entry_refuse_handle(const void *handle, enum handle_type type, ur_result_t code,
                                const char *parameter) __attribute__((cold));

// Puts the function's name before the recorded cause, logs it, and returns `result`.
ur_result_t entry_report(const char *function, ur_result_t result) __attribute__((cold));

// Starts each function through which a driver's object goes out or comes in.
void entry_note_native_call(void);

static inline void entry_leave(void) {
    if (atomic_load_explicit(&backend_threads_need_restoring, memory_order_relaxed)) {
        backend_thread_restore();
    }
}

// A child of fork() has neither the driver's threads nor ours, and maybe locks that nobody will
// open. From this call on, such a child may release what it inherited, and do nothing else.
void entry_guard_against_fork(void);

extern bool entry_forked __attribute__((visibility("hidden")));

static inline bool entry_is_forked_child(void) {
    return entry_forked;
}

ur_result_t entry_answer_in_child(const char *function, bool only_releases) __attribute__((cold));

#endif
