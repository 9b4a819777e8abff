// What a binding reads from its vendor's management library. Thread-safe.
#ifndef YOKE_STREAM_HEALTH_H
#define YOKE_STREAM_HEALTH_H

#include "util/reply.h"

// For the throttle reasons, the fan's speed or a power limit. That library numbers devices in its
// own way, so it gets the address on the PCI bus ("0000:1A:00.0").
ur_result_t binding_query_health(const char *address, ur_device_info_t query,
                                 const struct reply *reply);

#endif
