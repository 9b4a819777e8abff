// Tells the programmer, through UR_LOG_VALIDATION. Thread-safe. With YOKE_VALIDATE_FATAL none of
// these returns.
#ifndef YOKE_LAYERS_VALIDATION_REPORT_H
#define YOKE_LAYERS_VALIDATION_REPORT_H

#include "layers/validation/call_site.h"

// Before any call.
void report_start(void);

// Reports that `call` is refused with `code`, and records that as the last error. `history` may be
// null, and the arguments may point into the last error.
void report_refusal(const struct call *call, ur_result_t code, const struct history *history,
                    const char *format, ...) __attribute__((cold, format(printf, 4, 5)));

// `return refuse(call, UR_RESULT_ERROR_..., history, "why", ...)`. A macro as fail() is.
#define refuse(call, code, ...) (report_refusal((call), (code), __VA_ARGS__), (code))

// Refuses a call whose `subject`, such as "a handle", the layer has no memory to record.
#define refuse_unrecorded(call, subject)                                                           \
    refuse(call, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, NULL,                                         \
           "validation has no host memory to record %s", subject)

// For a call that goes on. Whatever a correct program can do is at most a warning, which ends with
// "this may be harmless, if" and `harmless_if`.
void report_warning(const struct call *call, const char *harmless_if, const struct history *history,
                    const char *format, ...) __attribute__((cold, format(printf, 4, 5)));

// What belongs to no call: a warning, or an error if `harmless_if` is null.
void report_text(const struct text *text, const char *harmless_if);

#endif
