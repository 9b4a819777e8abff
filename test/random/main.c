// Usage: random_work SELECTOR SECONDS [SEED]
// Random work from several threads, against a model that runs it one command at a time. For the
// first half of the time Yoke is alone in the process. Then native handles go out and come in, and
// the program also uses the driver as another library would.
#include "test/random/foreign.h"
#include "test/random/report.h"
#include "util/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 120,
    // A slow machine, or a first compile, must not leave a short run with nothing done.
    FEWEST_ROUNDS = 10,
};

static struct setup setups[MOST_DEVICES];
static uint32_t setup_count;

struct worker {
    pthread_t thread;
    unsigned index;
    uint64_t seed;
    uint64_t rounds;
    uint64_t deadline;
    const struct foreign_driver *driver;
};

static void *work(void *argument) {
    struct worker *worker = argument;
    for (int done = 0; done < FEWEST_ROUNDS || clock_now() < worker->deadline; done++) {
        // Two rounds in three have the most devices.
        const struct setup *setup = &setups[worker->rounds % 3 == 2 ? 0 : setup_count - 1];
        round_run(setup, worker->driver, worker->seed, worker->index, worker->rounds++);
    }
    return NULL;
}

static void run_workers(struct worker *workers, double seconds,
                        const struct foreign_driver *driver) {
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i].deadline = clock_now() + (uint64_t)(seconds * 1e9);
        workers[i].driver = driver;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) {
            report_failure("cannot start a thread");
        }
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
    }
}

static void report_hang(int signal) {
    static const char message[] = "FAILED: a call has not returned\n";
    (void)signal;
    _exit(write(STDOUT_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
}

int main(int count, char **arguments) {
    char *rest = "";
    double seconds = count > 2 ? strtod(arguments[2], &rest) : 0;
    uint64_t seed = count > 3 && !*rest ? strtoull(arguments[3], &rest, 10) : clock_now();
    if (count > 4 || *rest || !(seconds > 0 && seconds < 1e6)) {
        fprintf(stderr, "usage: %s SELECTOR SECONDS [SEED]\n", arguments[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("seed %" PRIu64 "\n", seed);
    signal(SIGALRM, report_hang);
    alarm((unsigned)seconds + PATIENCE_SECONDS);
    report_start(seed);

    setenv("ONEAPI_DEVICE_SELECTOR", arguments[1], 1);
    CHECK(urLoaderInit(0, NULL));
    setup_count = setup_create_all(setups);
    struct worker workers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.index = i, .seed = seed};
    }
    run_workers(workers, seconds / 2, NULL);
    run_workers(workers, seconds / 2, foreign_open(&setups[0]));
    for (uint32_t i = 0; i < setup_count; i++) {
        setup_deinit(&setups[i]);
    }
    CHECK(urAdapterRelease(setups[0].adapter));
    CHECK(urLoaderTearDown());
    report_print_counts();
    puts("all data was as the model had it");
    return 0;
}
