// The translator runs for one program and ends. It has one thread, frees nothing, and stops at its
// first error.
#ifndef YOKE_TRANSLATOR_PROCESS_H
#define YOKE_TRANSLATOR_PROCESS_H

#include "util/span.h"
#include "util/text.h"

#define PRINTF_FORMAT __attribute__((format(printf, 1, 2)))

// Writes a line of the log, and exits with 1.
_Noreturn void stop(const char *format, ...) PRINTF_FORMAT;
// Stops where a text's or an array's `failed` is set.
void require_memory(bool has_failed);

const char *string_of(const char *format, ...) PRINTF_FORMAT;
const char *string_of_span(struct span span);
const char *string_of_text(const struct text *text);
bool starts_with(const char *string, const char *start);
// Whether it has letters, digits and underscores alone, as any target's symbols may.
bool is_symbol_part(const char *string);

// Gives what the program writes for `input`. If it fails, stops with `failure` and its words.
struct text run_filter(const char *const *arguments, const struct text *input, const char *failure);

#endif
