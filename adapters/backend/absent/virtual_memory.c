// For a backend without virtual memory.
#include "adapters/backend/virtual_memory.h"

#include "util/error.h"

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no virtual memory",
                backend_identity.name);
}

bool backend_has_virtual_memory(const struct backend_device *device) {
    (void)device;
    return false;
}

ur_result_t backend_virtual_granularity(struct backend_context *context,
                                        struct backend_device *device, bool recommended,
                                        size_t *bytes) {
    (void)context, (void)device, (void)recommended;
    *bytes = 0;
    return refuse();
}

ur_result_t backend_virtual_reserve(struct backend_context *context, struct backend_device *device,
                                    struct range *range) {
    (void)context, (void)device, (void)range;
    return refuse();
}

void backend_virtual_free(struct backend_context *context, struct backend_device *device,
                          struct range range) {
    (void)context, (void)device, (void)range;
}

ur_result_t backend_physical_create(struct physical_block *block) {
    (void)block;
    return refuse();
}

void backend_physical_release(const struct physical_block *block) {
    (void)block;
}

ur_result_t backend_virtual_map(struct range range, const struct physical_block *block,
                                size_t offset) {
    (void)range, (void)block, (void)offset;
    return refuse();
}

ur_result_t backend_virtual_protect(struct backend_context *context, struct backend_device *device,
                                    struct range range, enum virtual_access access) {
    (void)context, (void)device, (void)range, (void)access;
    return refuse();
}

ur_result_t backend_virtual_unmap(struct backend_context *context, struct backend_device *device,
                                  struct range range) {
    (void)context, (void)device, (void)range;
    return refuse();
}
