// The setting YOKE_DEBUG, as it was at the first question. Thread-safe.
#ifndef YOKE_SPACES_DEBUGGING_H
#define YOKE_SPACES_DEBUGGING_H

#include <stdbool.h>
#include <stdint.h>
#include <yoke/status.h>

bool is_debugging(void);

// Prints the thread's last failure on stderr, since a failed check must not pass unseen where the
// program ignores a status. Returns `status`.
yoke_status_t announce(yoke_status_t status);

yoke_status_t fail_index(const char *file, unsigned line, const char *view, unsigned dimension,
                         int64_t index, int64_t extent);

#endif
