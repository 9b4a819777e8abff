#include "test/conformance/runner/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_PASSED] = "passed",           [VERDICT_FAILED] = "FAILED",
    [VERDICT_UNSUPPORTED] = "unsupported", [VERDICT_YOKE_ONLY] = "Yoke only",
    [VERDICT_KNOWN_FAULT] = "known fault",
};

static void clear_progress(void) {
    if (isatty(STDOUT_FILENO)) {
        fputs("\r\033[K", stdout);
    }
}

void report_progress(unsigned done, unsigned total, const char *name) {
    if (isatty(STDOUT_FILENO)) {
        clear_progress();
        printf("[%u/%u] %.68s", done + 1, total, name);
        fflush(stdout);
    }
}

// Indents the output.
static void add_details(struct text *details, const char *output) {
    while (*output) {
        size_t length = strcspn(output, "\n");
        if (length) {
            text_format(details, "    %.*s\n", (int)length, output);
        }
        output += length + (output[length] == '\n');
    }
}

// A driver's output need not be UTF-8, and XML has no way to write most control characters.
static void add_xml(struct text *xml, const char *string) {
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (strchr("<>&\"", *at)) {
            text_format(xml, "&#%d;", *at);
        } else if (*at > '~' || (*at < ' ' && *at != '\n')) {
            text_format(xml, "\\x%02x", *at);
        } else {
            text_append(xml, at, 1);
        }
    }
}

static void add_junit_case(struct text *xml, const char *device, const char *name,
                           const struct outcome *outcome, const char *details, double seconds) {
    text_add(xml, "  <testcase classname=\"");
    add_xml(xml, device);
    text_format(xml, "\" name=\"%s\" time=\"%.3f\">", name, seconds);
    if (outcome->verdict != VERDICT_PASSED) {
        const char *element = outcome->verdict == VERDICT_FAILED ? "failure" : "skipped";
        text_format(xml, "<%s message=\"%s: ", element, verdict_names[outcome->verdict]);
        add_xml(xml, outcome->reason);
        text_add(xml, "\">");
        add_xml(xml, details);
        text_format(xml, "</%s>", element);
    }
    text_add(xml, "</testcase>\n");
}

void report_outcome(struct report *report, const char *device, const char *name,
                    const struct outcome *outcome, const char *output, double seconds) {
    struct text details = {0};
    if (outcome->verdict == VERDICT_FAILED || report->is_verbose) {
        add_details(&details, output);
    }
    report->counts[outcome->verdict]++;
    report->passed_without_data += outcome->verdict == VERDICT_PASSED && outcome->lacks_data;
    add_junit_case(&report->junit_cases, device, name, outcome, text_string(&details), seconds);

    clear_progress();
    if (outcome->verdict != VERDICT_PASSED) {
        printf("%-11s %s: %s\n", verdict_names[outcome->verdict], name, outcome->reason);
    } else if (report->is_verbose) {
        printf("%-11s %s: %.3f s%s\n", verdict_names[outcome->verdict], name, seconds,
               outcome->lacks_data ? ", without its data" : "");
    }
    fputs(text_string(&details), stdout);
    fflush(stdout);
    text_deinit(&details);
}

static unsigned skipped_count(const struct report *report) {
    return report->counts[VERDICT_UNSUPPORTED] + report->counts[VERDICT_YOKE_ONLY] +
           report->counts[VERDICT_KNOWN_FAULT];
}

bool report_write_junit(const struct report *report, const char *path) {
    if (report->junit_cases.failed) {
        errno = ENOMEM;
        return false;
    }
    FILE *file = fopen(path, "w");
    if (!file) {
        return false;
    }
    unsigned failed = report->counts[VERDICT_FAILED];
    int written = fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"yoke-conformance\" tests=\"%u\" failures=\"%u\" skipped=\"%u\">\n"
        "%s</testsuite>\n",
        report->counts[VERDICT_PASSED] + failed + skipped_count(report), failed,
        skipped_count(report), text_string(&report->junit_cases));
    return fclose(file) == 0 && written > 0;
}

void report_finish(struct report *report) {
    if (skipped_count(report)) {
        printf("skipped: %u unsupported, %u Yoke only, %u known faults\n",
               report->counts[VERDICT_UNSUPPORTED], report->counts[VERDICT_YOKE_ONLY],
               report->counts[VERDICT_KNOWN_FAULT]);
    }
    if (report->passed_without_data) {
        printf("%u of those that passed lack data, since the rig left out commands\n",
               report->passed_without_data);
    }
    printf("%u passed, %u failed, %u skipped\n", report->counts[VERDICT_PASSED],
           report->counts[VERDICT_FAILED], skipped_count(report));
    text_deinit(&report->junit_cases);
}
