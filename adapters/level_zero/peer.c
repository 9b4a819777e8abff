// Peer access. Level Zero has no switch: a kernel reaches all that its device has a link to, as
// residency.h describes.
#include "adapters/backend/peer.h"

#include "adapters/level_zero/device.h"

const bool backend_has_peer_access = true;

ur_result_t backend_peer_link(struct backend_device *device, struct backend_device *peer,
                              struct peer_link *link) {
    ze_bool_t has_access = false;
    ze_device_p2p_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES};
    TRY(ZE(DeviceCanAccessPeer, device->handle, peer->handle, &has_access));
    if (has_access) {
        TRY(ZE(DeviceGetP2PProperties, device->handle, peer->handle, &properties));
    }
    link->has_access = properties.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS;
    link->has_atomics = properties.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_peer_allow(struct backend_device *device, struct backend_device *peer,
                               bool is_allowed) {
    (void)device, (void)peer, (void)is_allowed;
    return UR_RESULT_SUCCESS;
}
