// File descriptors. Thread-safe.
#ifndef YOKE_UTIL_DESCRIPTOR_H
#define YOKE_UTIL_DESCRIPTOR_H

#include "util/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

// The duplicate is the caller's, is at least `lowest`, and is closed by exec.
static inline ur_result_t descriptor_duplicate(int descriptor, int lowest, int *duplicate) {
    *duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, lowest);
    return *duplicate >= 0
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot duplicate file descriptor %d: %s",
                      descriptor, strerror(errno));
}

#endif
