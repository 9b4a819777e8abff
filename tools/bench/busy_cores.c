#include "tools/bench/busy_cores.h"

#include <sched.h>

static void *spin(void *argument) {
    const struct busy_cores *busy = argument;
    while (!atomic_load_explicit(&busy->is_ending, memory_order_relaxed)) {
    }
    return NULL;
}

ur_result_t busy_cores_start(struct busy_cores *busy) {
    cpu_set_t cores[8];
    if (sched_getaffinity(0, sizeof cores, cores) != 0) {
        return fail(UR_RESULT_ERROR_UNKNOWN, "cannot count the cores");
    }
    size_t count = (size_t)CPU_COUNT_S(sizeof cores, cores);
    if (!ARRAY_RESERVE(&busy->threads, count)) {
        return fail_out_of_memory();
    }
    for (; busy->threads.count < count; busy->threads.count++) {
        if (pthread_create(&busy->threads.items[busy->threads.count], NULL, spin, busy) != 0) {
            return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a thread");
        }
    }
    return UR_RESULT_SUCCESS;
}

void busy_cores_stop(struct busy_cores *busy) {
    busy->is_ending = true;
    ARRAY_FOR_EACH(thread, &busy->threads) {
        pthread_join(*thread, NULL);
    }
    ARRAY_DEINIT(&busy->threads);
}
