#include "test/random/report.h"

#include "test/random/round.h"
#include "util/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint64_t run_seed;
static uint64_t start_time;
static ur_adapter_handle_t run_adapter;
static _Thread_local const struct round *current;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *what;
    uint64_t count;
} counts[64];

void report_start(uint64_t seed) {
    run_seed = seed;
    start_time = clock_now();
}

void report_set_adapter(ur_adapter_handle_t adapter) {
    run_adapter = adapter;
}

void report_set_round(const struct round *round) {
    current = round;
}

void report_count(const char *what) {
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (counts[i].what && strcmp(counts[i].what, what) != 0) {
        i++;
    }
    counts[i].what = what;
    counts[i].count++;
    pthread_mutex_unlock(&lock);
}

void report_print_counts(void) {
    for (size_t i = 0; counts[i].what; i++) {
        printf("%10" PRIu64 "  %s\n", counts[i].count, counts[i].what);
    }
}

static void print_command(const struct round *round, int number) {
    const struct command *command = &round->commands[number];
    const struct queue *queue = command->queue;
    printf("%4d  queue %td (%s, device %u): %s", number, queue - round->queues,
           queue->stream     ? "foreign"
           : queue->in_order ? "in order"
                             : "out of order",
           queue->device, command->name);
    for (size_t i = 0; i < command->access_count; i++) {
        const struct access *access = &command->accesses[i];
        printf(", %s array %u [%zu, %zu)", access->writes ? "writes" : "reads", access->array,
               access->start, access->end);
    }
    const char *lead = ", waits for";
    for (int i = 0; i < number; i++) {
        if (command->listed & command_bit(i)) {
            printf("%s %d", lead, i);
            lead = "";
        }
    }
    putchar('\n');
}

void report_failure(const char *format, ...) {
    // It stays taken, so that only the first failure is printed.
    pthread_mutex_lock(&lock);
    for (int i = 0; current && i < current->command_count; i++) {
        print_command(current, i);
    }
    printf("FAILED after %.2f s with seed %" PRIu64, (double)(clock_now() - start_time) / 1e9,
           run_seed);
    if (current) {
        printf(", in round %" PRIu64 " of thread %u", current->number, current->thread);
    }
    printf(": ");
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    _exit(1);
}

void report_check(const char *call, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS) {
        const char *message = "";
        if (run_adapter) {
            urAdapterGetLastError(run_adapter, &message, &(int32_t){0});
        }
        report_failure("%s gave %d: %s", call, result, message);
    }
}

void report_check_driver(const char *call, int status) {
    if (status != 0) {
        report_failure("the driver's %s gave %d", call, status);
    }
}

void report_compare(int command, const uint32_t *found, const uint32_t *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (found[i] != expected[i]) {
            report_failure("command %d found %#x in its word %zu, and the model has %#x", command,
                           found[i], i, expected[i]);
        }
    }
    report_count("comparisons with the model");
}
