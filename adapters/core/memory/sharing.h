// What a device can share with other processes and APIs. Thread-safe.
#ifndef YOKE_CORE_MEMORY_SHARING_H
#define YOKE_CORE_MEMORY_SHARING_H

#include "adapters/backend/sharing.h"
#include "adapters/core/base/platform.h"

#define SHARES_WITH_OTHER_APIS (SHARES_PHYSICAL_MEMORY | SHARES_BLOCKS_AS_FILES)

// Whether it has any of those abilities.
static inline bool device_shares(ur_device_handle_t device, unsigned abilities) {
    return (backend_sharing_abilities(device->facts.device) & abilities) != 0;
}

// `what` is such as "physical memory with other processes".
static inline ur_result_t device_check_sharing(ur_device_handle_t device, unsigned abilities,
                                               const char *what) {
    return device_shares(device, abilities) ? UR_RESULT_SUCCESS
                                            : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                                                   "%s cannot share %s", device->facts.name, what);
}

#endif
