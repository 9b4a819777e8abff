// The soak's work: rounds of mixed commands, each checked word by word.
#ifndef YOKE_TEST_SOAK_ROUNDS_H
#define YOKE_TEST_SOAK_ROUNDS_H

#include <stdatomic.h>
#include <ur_api.h>

#define LARGEST_ROUND_WORDS ((size_t)2 << 20)

// What the threads share.
struct soak {
    ur_adapter_handle_t adapter;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_program_handle_t program;
    ur_queue_handle_t queues[2]; // In order, and out of order.
    bool has_command_buffers;
    atomic_bool failed;
    atomic_uint_fast64_t callbacks_due;
};

// One thread at a time.
struct worker {
    struct soak *soak;
    unsigned seed;
    uint32_t *host; // Pageable, with room for the largest round.
    uint64_t deadline;
    uint64_t rounds;
    uint64_t words_checked;
};

extern const char soak_source[];

// On failure prints the call and its cause, and marks the soak as failed.
bool soak_check(struct soak *soak, ur_result_t result, const char *call);

#define CHECK(soak, call)                                                                          \
    do {                                                                                           \
        if (!soak_check(soak, call, #call)) {                                                      \
            return false;                                                                          \
        }                                                                                          \
    } while (0)

// A thread's body. Runs rounds for a `struct worker` until its deadline, or anyone's failure.
void *run_rounds(void *worker);

#endif
