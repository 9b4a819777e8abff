// For a backend that cannot pin a client's memory.
#include "adapters/backend/pinning.h"

#include "util/error.h"

ur_result_t backend_pin(struct backend_context *context, const struct memory_block *block) {
    (void)context, (void)block;
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter pins no imported memory",
                backend_identity.name);
}

void backend_unpin(struct backend_context *context, const struct memory_block *block) {
    (void)context, (void)block;
}
