// Every kind of USM is the process's own heap.
#include "adapters/backend/backend.h"
#include "adapters/host/device.h"
#include "util/error.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

ur_result_t backend_allocate(struct backend_context *context, struct memory_block *block) {
    (void)context;
    bool large = block->size >= 2 * HUGE_PAGE;
    if (posix_memalign(&block->pointer, large ? HUGE_PAGE : HOST_ALLOCATION_ALIGNMENT,
                       block->size) != 0) {
        ur_result_t code = block->type == UR_USM_TYPE_HOST ? UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                                           : UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
        return fail(code, "the host has no room for %zu bytes", block->size);
    }
    if (large) {
        madvise(block->pointer, block->size, MADV_HUGEPAGE);
    }
    return UR_RESULT_SUCCESS;
}

void backend_free(struct backend_context *context, const struct memory_block *block) {
    (void)context;
    free(block->pointer);
}
