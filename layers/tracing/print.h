// Prints the API's values in the format of oneAPI's loader. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_PRINT_H
#define YOKE_LAYERS_TRACING_PRINT_H

#include "layers/tracing/print_tables.h"
#include "util/text.h"

#include <ur_api.h>

// A greater count is garbage. The call is refused before its list is read, so no trace may read it.
#define LONGEST_LIST (1U << 24)

// What is known of the memory behind a call's output pointers.
enum print_outputs {
    OUTPUTS_UNWRITTEN, // The call failed: only the pointers are printed.
    OUTPUTS_DOUBTFUL,  // Values are printed, but no pointer found among them is followed.
    OUTPUTS_WRITTEN,
};

struct print_options {
    enum print_outputs outputs;
    // For programs to read: strings are JSON, so that none breaks the line, and braces are paired.
    bool is_parsable;
    // May print a parameter's value in the printer's place, and returns whether it did.
    bool (*override)(struct text *text, const struct print_member *parameter, const void *value,
                     const void *context);
    const void *context;
};

// Adds ".name = value, ...". `params` is the function's ur_*_params_t.
void print_arguments(struct text *text, ur_function_t function, const void *params,
                     const struct print_options *options);
void print_result(struct text *text, ur_result_t result);

// Until they are given this function, or null, the printers take every caller for the first
// release.
void print_set_releases(const struct release *(*release_at)(const void *caller));
const struct release *print_release_at(const void *caller);

// The body of the urPrint functions of enums and structs.
ur_result_t print_to_buffer(uint16_t type, const void *value, char *buffer, size_t size,
                            size_t *needed);
// That of the others. The function and its parameters are those of the caller's release.
ur_result_t print_params_to_buffer(const void *caller, ur_function_t function, const void *params,
                                   char *buffer, size_t size, size_t *needed);

#endif
