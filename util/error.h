// The calling thread's last error. Each library links its own copy.
#ifndef YOKE_UTIL_ERROR_H
#define YOKE_UTIL_ERROR_H

#include <stdint.h>
#include <ur_api.h>

#ifndef ERROR_MESSAGE_SIZE
#define ERROR_MESSAGE_SIZE 1024
#endif

struct error {
    ur_result_t code;
    int32_t vendor_code; // The driver's own number for the failure, or 0.
    uint64_t time;       // clock_now() when it was recorded; 0 while there has been none.
    char message[ERROR_MESSAGE_SIZE];
};

// Records the cause of a failure, allocating nothing. The arguments may point into the current
// message, so a caller can add to what its callee recorded.
void error_record(ur_result_t code, int32_t vendor_code, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

// The thread's record, valid for as long as the thread lives.
struct error *error_last(void);

// `return fail(UR_RESULT_ERROR_..., "why", ...)`. These are macros so that compilers and analysers
// see which code is returned; `code` is evaluated twice.
#define fail(code, ...) (error_record((code), 0, __VA_ARGS__), (code))
#define fail_vendor(code, vendor_code, ...)                                                        \
    (error_record((code), (vendor_code), __VA_ARGS__), (code))
#define fail_out_of_memory() fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, "out of host memory")

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Returns early on failure. Only for use while the function owns nothing.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        ur_result_t tried = (call);                                                                \
        if (UNLIKELY(tried != UR_RESULT_SUCCESS)) {                                                \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
