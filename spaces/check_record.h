// The record of the calling thread's present loop or launch, where its kernel has checks. Each call
// has one of its own, so that a failure is never blamed on another thread's.
#ifndef YOKE_SPACES_CHECK_RECORD_H
#define YOKE_SPACES_CHECK_RECORD_H

#include "spaces/place.h"

// Gives the record to a kernel that is about to be launched in the thread's stream.
yoke_status_t check_record_pass(const yoke_place_t *place, ur_kernel_handle_t kernel,
                                uint32_t index);

// If a kernel was given the record, waits for it, and fails with what it left there.
yoke_status_t check_record_collect(const yoke_place_t *place);

#endif
