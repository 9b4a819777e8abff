// The conformance suite's command line, and the walk over devices and tests.
#include "test/conformance/fixture/fixture.h"
#include "test/conformance/runner/report.h"
#include "tools/command.h"
#include "tools/conform.h"
#include "util/clock.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options {
    struct session_request request;
    const char *filter;
    const char *junit_path;
    unsigned timeout_seconds;
    bool lists;
    bool includes_slow;
    bool is_verbose;
    bool is_in_process;
};

static unsigned parse_number(const char *option, const char *value, unsigned long most) {
    char *end = NULL;
    unsigned long number = strtoul(value, &end, 10);
    if (*end || number < 1 || number > most) {
        fprintf(stderr, "yoke conform: %s takes a number from 1 to %lu, not '%s'\n", option, most,
                value);
        exit(EXIT_USAGE);
    }
    return (unsigned)number;
}

static const char *existing_file(const char *option, const char *path, char resolved[PATH_MAX]) {
    if (!realpath(path, resolved)) {
        fprintf(stderr, "yoke conform: %s %s: %s\n", option, path, strerror(errno));
        exit(EXIT_USAGE);
    }
    return resolved;
}

static struct options parse_options(int count, char **arguments) {
    static char adapter_path[PATH_MAX];
    static char kernels_path[PATH_MAX];
    struct options options = {.request.seed = 1, .filter = "*", .timeout_seconds = 60};
    for (int key; (key = getopt_long(count, arguments, "h", conform_options, NULL)) != -1;) {
        switch (key) {
        case 'a':
            options.request.adapter_path = existing_file("--adapter", optarg, adapter_path);
            break;
        case 'd':
            options.request.selector = optarg;
            break;
        case 'f':
            options.filter = optarg;
            break;
        case 'j':
            options.junit_path = optarg;
            break;
        case 'k':
            options.request.kernels_path = existing_file("--kernels", optarg, kernels_path);
            break;
        case 'r':
            options.request.seed = parse_number("--seed", optarg, UINT_MAX);
            break;
        case 't':
            options.timeout_seconds = parse_number("--timeout", optarg, 86400);
            break;
        case 'l':
            options.lists = true;
            break;
        case 's':
            options.includes_slow = true;
            break;
        case 'v':
            options.is_verbose = true;
            break;
        case 'p':
            options.is_in_process = true;
            break;
        case 'o':
            if (!print_suite_source(optarg)) {
                fprintf(stderr, "yoke conform: there is no target '%s'\n%s", optarg, conform_help);
                exit(EXIT_USAGE);
            }
            exit(EXIT_SUCCESS);
        case 'h':
            fputs(conform_help, stdout);
            exit(EXIT_SUCCESS);
        default:
            fputs(conform_help, stderr);
            exit(EXIT_USAGE);
        }
    }
    if (optind < count) {
        fprintf(stderr, "yoke conform: unexpected argument '%s'\n%s", arguments[optind],
                conform_help);
        exit(EXIT_USAGE);
    }
    return options;
}

// The first chosen test after `previous`, or of all when that is null.
static const struct test *next_chosen(const struct options *options, const struct test *previous) {
    const struct test *test = previous ? previous->next : suite_first();
    while (test && (!test_matches(test, options->filter) ||
                    ((test->flags & TEST_SLOW) && !options->includes_slow))) {
        test = test->next;
    }
    return test;
}

static const struct known_fault *find_fault(const struct session_summary *summary,
                                            const struct test *test) {
    for (const struct known_fault *fault = known_faults; fault->reason; fault++) {
        if (fault->is_foreign != summary->is_yoke && test_matches(test, fault->tests) &&
            fnmatch(fault->device, summary->device, 0) == 0) {
            return fault;
        }
    }
    return NULL;
}

static struct outcome judge(struct worker *worker, const struct test *test) {
    if ((test->flags & TEST_YOKE_ONLY) && !worker->summary.is_yoke) {
        return (struct outcome){.verdict = VERDICT_YOKE_ONLY,
                                .reason = "the specification does not promise this"};
    }
    const struct known_fault *fault = find_fault(&worker->summary, test);
    struct outcome outcome = {.verdict = VERDICT_FAILED};
    if (!fault || !fault->is_intermittent) {
        outcome = worker_run(worker, test);
    }
    if (fault && outcome.verdict == VERDICT_FAILED) {
        outcome.verdict = VERDICT_KNOWN_FAULT;
        snprintf(outcome.reason, sizeof outcome.reason, "%s", fault->reason);
    } else if (fault && outcome.verdict == VERDICT_PASSED) {
        outcome.verdict = VERDICT_FAILED;
        snprintf(outcome.reason, sizeof outcome.reason, "unexpected pass of a known fault: %s",
                 fault->reason);
    }
    return outcome;
}

static void record(struct report *report, struct worker *worker, const char *name,
                   const struct outcome *outcome, uint64_t start) {
    report_outcome(report, worker->summary.device, name, outcome, text_string(&worker->output),
                   (double)(clock_now() - start) / 1e9);
    text_deinit(&worker->output);
}

// Returns how many devices the options select.
static unsigned test_device(const struct options *options, unsigned test_count,
                            struct report *report) {
    // Static, so that a leak checker in the worker still finds the runner's memory.
    static struct worker worker;
    worker =
        (struct worker){.request = &options->request, .timeout_seconds = options->timeout_seconds};
    uint64_t start = clock_now();
    struct outcome outcome = worker_start(&worker);
    if (worker.summary.device[0]) {
        printf("adapter: %s\ndevice:  %s\n", worker.summary.adapter_path, worker.summary.device);
    }
    if (outcome.verdict == VERDICT_FAILED) {
        record(report, &worker, "process/start", &outcome, start);
        return worker.summary.device_count;
    }
    unsigned done = 0;
    for (const struct test *test = next_chosen(options, NULL); test;
         test = next_chosen(options, test)) {
        report_progress(done++, test_count, test->name);
        start = clock_now();
        outcome = judge(&worker, test);
        record(report, &worker, test->name, &outcome, start);
    }
    start = clock_now();
    outcome = worker_stop(&worker);
    if (outcome.verdict == VERDICT_FAILED) {
        record(report, &worker, "process/exit", &outcome, start);
    }
    text_deinit(&worker.output);
    return worker.summary.device_count;
}

static int test_in_process(const struct options *options) {
    struct session_summary summary = {0};
    if (!session_open(&options->request, &summary)) {
        fprintf(stderr, "yoke conform: %s\n", summary.problem);
        return EXIT_FAILURE;
    }
    printf("adapter: %s\ndevice:  %s\n", summary.adapter_path, summary.device);
    for (const struct test *test = next_chosen(options, NULL); test;
         test = next_chosen(options, test)) {
        if (!summary.is_yoke && (test->flags & TEST_YOKE_ONLY)) {
            continue;
        }
        printf("running %s\n", test->name);
        fflush(stdout);
        enum verdict verdict = run_test_here(test).verdict;
        const char *word = verdict == VERDICT_PASSED ? "passed" : "unsupported";
        printf("%s %s\n", verdict == VERDICT_FAILED ? "FAILED" : word, test->name);
        if (verdict == VERDICT_FAILED) {
            return EXIT_FAILURE;
        }
    }
    return session_close() ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments) {
    struct options options = parse_options(count, arguments);
    unsigned test_count = 0;
    for (const struct test *test = next_chosen(&options, NULL); test;
         test = next_chosen(&options, test)) {
        test_count++;
        if (options.lists) {
            puts(test->name);
        }
    }
    if (test_count == 0) {
        fprintf(stderr, "yoke conform: no test matches '%s'; --list prints their names\n",
                options.filter);
        return EXIT_FAILURE;
    }
    if (options.lists) {
        return EXIT_SUCCESS;
    }
    fixture.runs_all_in_one_process = options.is_in_process;
    if (options.is_in_process) {
        return test_in_process(&options);
    }

    static struct report report;
    report.is_verbose = options.is_verbose;
    while (test_device(&options, test_count, &report) > options.request.device_index + 1) {
        options.request.device_index++;
    }
    bool has_failed = report.counts[VERDICT_FAILED] != 0;
    if (options.junit_path && !report_write_junit(&report, options.junit_path)) {
        fprintf(stderr, "yoke conform: cannot write %s: %s\n", options.junit_path, strerror(errno));
        has_failed = true;
    }
    report_finish(&report);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
