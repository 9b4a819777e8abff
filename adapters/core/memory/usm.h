// A client's allocations. Thread-safe.
#ifndef YOKE_CORE_MEMORY_USM_H
#define YOKE_CORE_MEMORY_USM_H

#include "adapters/core/memory/memory.h"

// Checks the request against its member's device and its pool, and then allocates.
ur_result_t usm_allocate(ur_context_handle_t context, const struct memory_request *request,
                         void **pointer);

#endif
