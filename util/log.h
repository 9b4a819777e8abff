// A log that a UR_LOG_* variable configures. Thread-safe.
#ifndef YOKE_UTIL_LOG_H
#define YOKE_UTIL_LOG_H

#include "util/settings.h"

#include <stdio.h>
#include <ur_api.h>

struct log_output {
    ur_logger_level_t level;
    bool with_file_and_line;
    FILE *stream;
};

// Reads a UR_LOG_* variable into `output`, which is zeroed or was opened before. A layer shares the
// loader's log, so this is how it gets one of its own. The caller locks it.
void log_output_open(struct log_output *output, enum setting setting);
// Writes the text after what the program has buffered in the stream. Fails as file_write_all
// does, so a closed pipe or a full file ends no program.
bool log_output_write(const struct log_output *output, const char *text, size_t size);

// Reads the variable and (re)opens the library's log. `name` must outlive it. Until then the log is
// quiet.
void log_open(const char *name, enum setting setting);

// Also hands messages of `level` and above to the client. A null callback ends that.
void log_set_callback(ur_logger_callback_t callback, void *user_data, ur_logger_level_t level);
void log_set_callback_level(ur_logger_level_t level);

void log_write(ur_logger_level_t level, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// libsycl prints warnings to the user, so a correct program must cause none.
#define log_debug(...) log_write(UR_LOGGER_LEVEL_DEBUG, __FILE__, __LINE__, __VA_ARGS__)
#define log_info(...) log_write(UR_LOGGER_LEVEL_INFO, __FILE__, __LINE__, __VA_ARGS__)
#define log_warning(...) log_write(UR_LOGGER_LEVEL_WARN, __FILE__, __LINE__, __VA_ARGS__)

#endif
