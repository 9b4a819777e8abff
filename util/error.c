#include "util/error.h"

#include "util/clock.h"
#include "util/log.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct error last;

void error_record(ur_result_t code, int32_t vendor_code, const char *format, ...) {
    struct error error = {.code = code, .vendor_code = vendor_code, .time = clock_now()};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    // Only a note: correct programs probe for features, and callers recover from many failures.
    log_info("error %d: %s", (int)code, error.message);
    last = error;
}

struct error *error_last(void) {
    return &last;
}
