// The backend interface: one device's access to another's memory.
// Optional feature peer: "has no peer access".
#ifndef YOKE_BACKEND_PEER_H
#define YOKE_BACKEND_PEER_H

#include "adapters/backend/device.h"

// Without it, the functions below give UNSUPPORTED_FEATURE.
extern const bool backend_has_peer_access;

struct peer_link {
    bool has_access;
    bool has_atomics;
};

// The devices are distinct and of one platform. `device` is the one whose kernels get the access.
ur_result_t backend_peer_link(struct backend_device *device, struct backend_device *peer,
                              struct peer_link *link);
// The link has access.
ur_result_t backend_peer_allow(struct backend_device *device, struct backend_device *peer,
                               bool is_allowed);

#endif
