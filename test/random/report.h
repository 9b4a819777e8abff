// The program's counts, and its end at the first failure. Thread-safe.
#ifndef YOKE_TEST_RANDOM_REPORT_H
#define YOKE_TEST_RANDOM_REPORT_H

#include <stdint.h>
#include <ur_api.h>

struct round;

#define CHECK(call) report_check(#call, (call))
// For a call to a vendor's driver, all of which give 0 for success.
#define CHECK_DRIVER(call) report_check_driver(#call, (int)(call))

// Comes before all else. The adapter explains failed calls.
void report_start(uint64_t seed);
void report_set_adapter(ur_adapter_handle_t adapter);
// A failure of the calling thread lists this round's commands. May be null.
void report_set_round(const struct round *round);

// `what` lives for good.
void report_count(const char *what);
void report_print_counts(void);

_Noreturn void report_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_check(const char *call, ur_result_t result);
void report_check_driver(const char *call, int status);
// For what command number `command` has read.
void report_compare(int command, const uint32_t *found, const uint32_t *expected, size_t count);

#endif
