// Peer access.
#include "adapters/backend/peer.h"

#include "adapters/core/base/platform.h"

// A device is not its own peer, and has none on other platforms.
static ur_result_t find_link(ur_device_handle_t device, ur_device_handle_t peer,
                             struct peer_link *link) {
    *link = (struct peer_link){0};
    if (backend_has_peer_access && (device == peer || device->platform != peer->platform)) {
        return UR_RESULT_SUCCESS;
    }
    return backend_peer_link(device->facts.device, peer->facts.device, link);
}

static ur_result_t allow(ur_device_handle_t device, ur_device_handle_t peer, bool is_allowed) {
    struct peer_link link;
    TRY(find_link(device, peer, &link));
    if (!link.has_access) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "%s (%p) has no peer link to %s (%p)",
                    device->facts.name, (void *)device, peer->facts.name, (void *)peer);
    }
    return backend_peer_allow(device->facts.device, peer->facts.device, is_allowed);
}

ur_result_t core_usm_p2p_enable_peer_access_exp(ur_device_handle_t device,
                                                ur_device_handle_t peer) {
    return allow(device, peer, true);
}

ur_result_t core_usm_p2p_disable_peer_access_exp(ur_device_handle_t device,
                                                 ur_device_handle_t peer) {
    return allow(device, peer, false);
}

ur_result_t core_usm_p2p_peer_access_get_info_exp(ur_device_handle_t device,
                                                  ur_device_handle_t peer, ur_exp_peer_info_t query,
                                                  const struct reply *reply) {
    struct peer_link link;
    TRY(find_link(device, peer, &link));
    int answer =
        link.has_access && (query == UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT || link.has_atomics);
    return reply_bytes(reply, &answer, sizeof answer);
}
