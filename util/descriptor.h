// File descriptors, and their loan to a driver. Thread-safe.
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

// For a call in which a driver may or may not close its descriptor: that varies with the version,
// and with how the call fails. Gives a duplicate for it. Other loans wait until this one ends.
ur_result_t descriptor_lend(int descriptor, int *lent);
// Closes the duplicate unless the driver has, or `is_kept` says that somebody will.
void descriptor_end_loan(int descriptor, int lent, bool is_kept);

#endif
