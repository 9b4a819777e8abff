// Usage: soak SELECTOR SECONDS
// Runs mixed work on one device for a time, and fails on wrong data or on memory that grows.
#include "test/soak/rounds.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/extensions.h>

enum {
    THREADS = 4,
    PERIODS = 12,
    WARM_UP_PERIODS = 3,
    COMPARED_PERIODS = 3,
    MOST_HANDLES = 16,
};

#define MIB 1048576.0
#define TOLERANCE_MIB 4
#define PATIENCE_SECONDS 90

// Taken between periods, when nothing runs.
struct samples {
    double host[PERIODS];
    double device[PERIODS]; // What is not free.
    bool has_device;
};

static bool find_device(struct soak *soak) {
    ur_adapter_handle_t adapters[MOST_HANDLES];
    uint32_t adapter_count = 0;
    CHECK(soak, urLoaderInit(0, NULL));
    CHECK(soak, urAdapterGet(MOST_HANDLES, adapters, &adapter_count));
    for (size_t i = 0; i < size_min(adapter_count, MOST_HANDLES); i++) {
        ur_platform_handle_t platforms[MOST_HANDLES];
        uint32_t count = 0;
        soak->adapter = adapters[i];
        CHECK(soak, urPlatformGet(soak->adapter, MOST_HANDLES, platforms, &count));
        for (size_t j = 0; j < size_min(count, MOST_HANDLES); j++) {
            CHECK(soak, urDeviceGetSelected(platforms[j], UR_DEVICE_TYPE_ALL, 1, &soak->device,
                                            &(uint32_t){0}));
            if (soak->device) {
                return true;
            }
        }
    }
    puts("FAILED: no device matches the selector; `yoke info` says why");
    return false;
}

static bool prepare(struct soak *soak) {
    char name[256];
    char file[4096];
    CHECK(soak, urDeviceGetInfo(soak->device, UR_DEVICE_INFO_NAME, sizeof name, name, NULL));
    CHECK(soak,
          urAdapterGetInfo(soak->adapter, YOKE_ADAPTER_INFO_LIBRARY_PATH, sizeof file, file, NULL));
    printf("%s, through %s\n", name, file);
    CHECK(soak, urDeviceGetInfo(soak->device, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP,
                                sizeof(ur_bool_t), &soak->has_command_buffers, NULL));
    CHECK(soak, urContextCreate(1, &soak->device, NULL, &soak->context));
    ur_queue_properties_t out_of_order = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL,
                                          UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    CHECK(soak, urQueueCreate(soak->context, soak->device, NULL, &soak->queues[0]));
    CHECK(soak, urQueueCreate(soak->context, soak->device, &out_of_order, &soak->queues[1]));
    yoke_program_source_t source = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, &source, 0, NULL};
    CHECK(soak, urProgramCreateWithIL(soak->context, soak_source, strlen(soak_source), &properties,
                                      &soak->program));
    CHECK(soak, urProgramBuild(soak->context, soak->program, NULL));
    return true;
}

static bool run_period(struct soak *soak, struct worker *workers, uint64_t deadline) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].deadline = deadline;
        if (pthread_create(&threads[i], NULL, run_rounds, &workers[i]) != 0) {
            puts("FAILED: cannot start a thread");
            exit(1);
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    CHECK(soak, urQueueFinish(soak->queues[0]));
    CHECK(soak, urQueueFinish(soak->queues[1]));
    for (int naps = 0; naps < 10000 && soak->callbacks_due > 0 && !soak->failed; naps++) {
        usleep(1000);
    }
    if (soak->callbacks_due > 0 && !soak->failed) {
        puts("FAILED: a callback did not come");
        return false;
    }
    return !soak->failed;
}

static double resident_mib(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || !fgets(line, sizeof line, file) || fclose(file) != 0) {
        puts("FAILED: cannot read /proc/self/statm");
        exit(1);
    }
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / MIB;
}

// A CPU's free memory follows every other process, and its blocks are in the resident size anyway.
static bool read_device_use(const struct soak *soak, double *used) {
    ur_device_type_t type = UR_DEVICE_TYPE_CPU;
    uint64_t size = 0;
    uint64_t available = 0;
    urDeviceGetInfo(soak->device, UR_DEVICE_INFO_TYPE, sizeof type, &type, NULL);
    urDeviceGetInfo(soak->device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE, sizeof size, &size, NULL);
    bool is_known = type != UR_DEVICE_TYPE_CPU &&
                    urDeviceGetInfo(soak->device, UR_DEVICE_INFO_GLOBAL_MEM_FREE, sizeof available,
                                    &available, NULL) == UR_RESULT_SUCCESS;
    *used = (double)(size - available) / MIB;
    return is_known;
}

// Caches come and go, so growth is from the highest early sample to the lowest late one.
static bool is_flat(const char *name, const double *samples) {
    double early = samples[WARM_UP_PERIODS];
    double late = samples[PERIODS - 1];
    for (int i = 1; i < COMPARED_PERIODS; i++) {
        early = samples[WARM_UP_PERIODS + i] > early ? samples[WARM_UP_PERIODS + i] : early;
        late = samples[PERIODS - 1 - i] < late ? samples[PERIODS - 1 - i] : late;
    }
    bool flat = late - early <= TOLERANCE_MIB;
    printf("%s%s memory %s: %.1f MiB after warm-up, %.1f MiB at the end\n",
           flat ? "" : "FAILED: ", name, flat ? "is flat" : "grows", early, late);
    return flat;
}

static bool run(struct soak *soak, struct worker *workers, double seconds) {
    struct samples samples;
    uint64_t start = clock_now();
    uint64_t rounds = 0;
    uint64_t words = 0;
    printf("%8s %10s %10s %10s\n", "seconds", "rounds", "host MiB", "device MiB");
    for (int period = 0; period < PERIODS; period++) {
        if (!run_period(soak, workers,
                        start + (uint64_t)(seconds * 1e9 * (period + 1) / PERIODS))) {
            return false;
        }
        rounds = words = 0;
        for (int i = 0; i < THREADS; i++) {
            rounds += workers[i].rounds;
            words += workers[i].words_checked;
        }
        samples.host[period] = resident_mib();
        samples.has_device = read_device_use(soak, &samples.device[period]);
        printf("%8.1f %10" PRIu64 " %10.1f ", (double)(clock_now() - start) / 1e9, rounds,
               samples.host[period]);
        printf(samples.has_device ? "%10.1f\n" : "   unknown\n", samples.device[period]);
        fflush(stdout);
    }
    printf("%" PRIu64 " rounds on %d threads; all %" PRIu64 " words were right\n", rounds, THREADS,
           words);
    bool flat = is_flat("host", samples.host);
    return (!samples.has_device || is_flat("device", samples.device)) && flat;
}

static bool release(struct soak *soak) {
    CHECK(soak, urProgramRelease(soak->program));
    CHECK(soak, urQueueRelease(soak->queues[0]));
    CHECK(soak, urQueueRelease(soak->queues[1]));
    CHECK(soak, urContextRelease(soak->context));
    // The last callback lets go of its event a moment after it returns.
    uint64_t alive = 1;
    for (int naps = 0; naps < 10000 && alive > 0; naps++) {
        usleep(1000);
        CHECK(soak, urAdapterGetInfo(soak->adapter, YOKE_ADAPTER_INFO_LIVE_OBJECTS, sizeof alive,
                                     &alive, NULL));
    }
    printf("%s%" PRIu64 " objects are left\n", alive > 0 ? "FAILED: " : "", alive);
    return alive == 0;
}

int main(int argument_count, char **arguments) {
    char *rest = NULL;
    double seconds = argument_count == 3 ? strtod(arguments[2], &rest) : 0;
    if (!(seconds > 0 && seconds < 1e9) || *rest) {
        fputs("Usage: soak SELECTOR SECONDS, as in: soak cuda:0 300\n", stderr);
        return 2;
    }
    // A hang ends the process with SIGALRM.
    alarm((unsigned)seconds + PATIENCE_SECONDS);
    setenv("ONEAPI_DEVICE_SELECTOR", arguments[1], 1);
    static struct soak soak;
    static uint32_t host[THREADS][LARGEST_ROUND_WORDS];
    struct worker workers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.soak = &soak, .seed = i + 1, .host = host[i]};
    }
    return !(find_device(&soak) && prepare(&soak) && run(&soak, workers, seconds) &&
             release(&soak));
}
