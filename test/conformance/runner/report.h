// What the runner prints, and the JUnit file that it writes.
#ifndef YOKE_CONFORMANCE_REPORT_H
#define YOKE_CONFORMANCE_REPORT_H

#include "test/conformance/runner/worker.h"

// Starts as {0}.
struct report {
    bool is_verbose; // Passed tests get a line too.
    unsigned counts[VERDICT_COUNT];
    unsigned passed_without_data;
    struct text junit_cases;
};

// Rewrites one line of a terminal, and prints nothing elsewhere.
void report_progress(unsigned done, unsigned total, const char *name);
void report_outcome(struct report *report, const char *device, const char *name,
                    const struct outcome *outcome, const char *output, double seconds);
// Sets errno when it fails.
bool report_write_junit(const struct report *report, const char *path);
// Prints the totals and frees the report's memory.
void report_finish(struct report *report);

#endif
