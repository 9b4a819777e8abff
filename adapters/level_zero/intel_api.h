// The extensions of Intel's driver that the adapter uses, which no header of the specification has.
// The rigs' comparison of queries checks them.
#ifndef YOKE_LEVEL_ZERO_INTEL_API_H
#define YOKE_LEVEL_ZERO_INTEL_API_H

#include "adapters/level_zero/api.h"

enum {
    ZE_INTEL_DEVICE_BLOCK_ARRAY_EXP_PROPERTIES = 0x30007,
    ZEX_STRUCTURE_KERNEL_REGISTER_FILE_SIZE_EXP = 0x30012,
    ZE_INTEL_DEVICE_EXP_FLAG_2D_BLOCK_STORE = 1 << 0,
    ZE_INTEL_DEVICE_EXP_FLAG_2D_BLOCK_LOAD = 1 << 1,
};

// Both of those structures. A driver that does not know one leaves its value as it was.
struct intel_property {
    uint32_t stype;
    void *pNext;
    uint32_t value;
};

// zeIntelGetDriverVersionString. It writes up to `size` characters, and no zero byte.
typedef ze_result_t intel_version_call(ze_driver_handle_t driver, char *version, size_t *size);

#endif
