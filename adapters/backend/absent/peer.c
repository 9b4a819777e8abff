// For a backend whose driver has no peer access.
#include "adapters/backend/peer.h"

#include "util/error.h"

const bool backend_has_peer_access = false;

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no peer access",
                backend_identity.name);
}

ur_result_t backend_peer_link(struct backend_device *device, struct backend_device *peer,
                              struct peer_link *link) {
    (void)device, (void)peer, (void)link;
    return refuse();
}

ur_result_t backend_peer_allow(struct backend_device *device, struct backend_device *peer,
                               bool is_allowed) {
    (void)device, (void)peer, (void)is_allowed;
    return refuse();
}
