// Usage: PROGRAM PATTERNS. Runs each test that matches in a child process.
#include "test/cuda/harness.h"

#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_SECONDS 100
#define NANOSECONDS_PER_SECOND 1000000000

const struct simulator_control *control;
struct cuda_driver cuda;

static void *library;
static bool needs_cleanup;
static _Atomic uint64_t clock_advance;
static _Atomic uint64_t stopped_at;

static uint64_t true_time(void) {
    struct timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

// Takes the place of libc's in every library.
int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC) {
        return (int)syscall(SYS_clock_gettime, clock, time);
    }
    uint64_t now = (stopped_at != 0 ? stopped_at : true_time()) + clock_advance;
    *time = (struct timespec){(time_t)(now / NANOSECONDS_PER_SECOND),
                              (long)(now % NANOSECONDS_PER_SECOND)};
    return 0;
}

void stop_clock(void) {
    CONFIGURE(DELAY_MICROSECONDS, 0);
    stopped_at = true_time();
}

void advance_clock(uint64_t nanoseconds) {
    clock_advance += nanoseconds;
}

bool is_hip(void) {
    const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
    return selector != NULL && strncmp(selector, "hip", 3) == 0;
}

void open_device(unsigned index) {
    struct session_summary summary = {0};
    CHECK(session_open(&(struct session_request){.device_index = index, .seed = 1}, &summary), "%s",
          summary.problem);
    if (library != NULL && control->calls("cuInit") > 0) {
        dlclose(library);
        library = NULL;
    }
}

void *become_neighbour(void) {
    void *driver = dlopen(is_hip() ? "libamdhip64.so.7" : "libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return driver != NULL ? driver : dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
}

void start(void) {
    open_device(0);
    session_begin_test();
    needs_cleanup = true;
}

void skip_cleanup(void) {
    needs_cleanup = false;
}

struct simulator_census census(void) {
    struct simulator_census counts;
    control->census(&counts);
    return counts;
}

const struct simulator_launch *last_launch(void) {
    static struct simulator_launch launch;
    assert_true(control->last_launch(&launch));
    return &launch;
}

size_t count_sleeping_threads(const char *name) {
    glob_t tasks;
    assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    size_t count = 0;
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char status[4096] = {0};
        FILE *file = fopen(tasks.gl_pathv[i], "re");
        if (file == NULL) {
            continue;
        }
        bool has_text = fread(status, 1, sizeof status - 1, file) > 0;
        fclose(file);
        if (has_text && strstr(status, name) && strstr(status, "(sleeping)")) {
            const char *mask = strstr(status, "SigBlk:");
            assert_true(!mask || strtoull(mask + strlen("SigBlk:"), NULL, 16) >> (SIGINT - 1) & 1);
            count++;
        }
    }
    globfree(&tasks);
    return count;
}

int child_status(pid_t child) {
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

static const struct test *current_test;

static void run_body(void) {
    // Tests count the driver's calls and make them fail, so only those of aging have its thread.
    setenv("YOKE_MEMORY_CACHE_SECONDS", "0", 0);
    library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    CHECK(library != NULL, "%s", dlerror());
    control = dlsym(library, SIMULATOR_CONTROL_SYMBOL);
    CHECK(control != NULL, "LD_LIBRARY_PATH does not lead to the simulated driver");
    cuda_driver_resolve(library, &cuda);

    current_test->body();
    if (needs_cleanup) {
        session_end_test();
        assert_true(session_close());
        assert_int_equal(census().allocations, 0);
        assert_int_equal(census().modules, 0);
        assert_int_equal(census().graphs, 0);
        assert_int_equal(census().imports, 0);
        assert_int_equal(census().abandoned, 0);
    }
}

int main(int count, char **arguments) {
    unsigned passed = 0;
    unsigned failed = 0;
    for (const struct test *test = suite_first(); test != NULL && count == 2; test = test->next) {
        if (!test_matches(test, arguments[1])) {
            continue;
        }
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            alarm(PATIENCE_SECONDS);
            current_test = test;
            exit(run_with_checks(run_body) == ENDING_FAILED ? EXIT_FAILURE : EXIT_SUCCESS);
        }
        int status = child_status(child);
        if (status != 0) {
            fprintf(stderr, "FAILED: %s, with wait status %#x\n", test->name, (unsigned)status);
        }
        passed += status == 0;
        failed += status != 0;
    }
    printf("%u passed, %u failed\n", passed, failed);
    return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
