// A process that opens one device and runs tests on it, so that a crash or a hang costs one test.
#ifndef YOKE_CONFORMANCE_WORKER_H
#define YOKE_CONFORMANCE_WORKER_H

#include "test/conformance/fixture/session.h"
#include "test/conformance/runner/suite.h"
#include "util/text.h"

#include <sys/types.h>

enum verdict {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_UNSUPPORTED,
    VERDICT_YOKE_ONLY,
    VERDICT_KNOWN_FAULT,
    VERDICT_COUNT,
};

struct outcome {
    enum verdict verdict;
    char reason[512];
    bool lacks_data;     // It passed, with wrong values that a rig explains.
    bool has_neighbours; // The process had, after the test.
};

struct worker {
    const struct session_request *request;
    unsigned timeout_seconds;
    pid_t process; // 0 while there is none.
    int channel;
    int output_file;
    const char *topic_with_neighbours; // The last test's file, if it left the process with some.
    struct session_summary summary;    // From the latest start.
    struct text output;                // What the process has printed. The caller empties it.
};

struct outcome worker_start(struct worker *worker);
// Starts the process if there is none. A failed test ends it, so that the next has a clean one.
struct outcome worker_run(struct worker *worker, const struct test *test);
// Fails unless the process, if there is one, exits with status 0.
struct outcome worker_stop(struct worker *worker);

// Runs a test in the calling process, whose session is open.
struct outcome run_test_here(const struct test *test);

#endif
