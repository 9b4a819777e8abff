// Peer access, which is a state of the devices' primary contexts and so of the whole process.
#include "adapters/backend/peer.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

const bool backend_has_peer_access = true;

ur_result_t backend_peer_link(struct backend_device *device, struct backend_device *peer,
                              struct peer_link *link) {
    int has_access = 0;
    int has_atomics = 0;
    int status = driver.can_access_peer(&has_access, device->id, peer->id);
    if (status == DRIVER_SUCCESS && has_access) {
        status = driver.peer_attribute(&has_atomics, binding.peer_atomics_attribute, device->id,
                                       peer->id);
    }
    *link = (struct peer_link){.has_access = has_access, .has_atomics = has_atomics};
    return driver_result(device, status, "asking about a peer");
}

ur_result_t backend_peer_allow(struct backend_device *device, struct backend_device *peer,
                               bool is_allowed) {
    TRY(device_enter(peer));
    TRY(device_enter(device));
    int status = binding_allow_peer(peer, is_allowed);
    // Another library in the process may have got there first.
    bool was_so = status == DRIVER_PEER_ALREADY_ENABLED || status == DRIVER_PEER_NOT_ENABLED;
    return driver_result(device, was_so ? DRIVER_SUCCESS : status, "changing peer access");
}
