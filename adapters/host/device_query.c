// The device queries whose answers change, or are slow to find out.
#include "adapters/backend/backend.h"
#include "adapters/host/executor/cpu_info.h"
#include "adapters/host/executor/executor.h"
#include "adapters/host/machine.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t clock_megahertz(void) {
    uint64_t kilohertz;
    if (machine_read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", &kilohertz)) {
        return kilohertz / 1000;
    }
    char megahertz[32];
    cpu_info_field("cpu MHz", megahertz, sizeof(megahertz));
    return strtoull(megahertz, NULL, 10);
}

static uint64_t cache_number(int index, const char *file) {
    char path[128];
    snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, file);
    uint64_t number;
    return machine_read_number(path, &number) ? number : 0;
}

static uint64_t last_level_cache_bytes(void) {
    uint64_t largest = 0;
    for (int index = 0; cache_number(index, "level") > 0; index++) {
        largest = size_max(largest, cache_number(index, "size") << 10);
    }
    return largest;
}

static bool has_compiler(void) {
    SCOPED_TEXT(identity);
    return executor_compiler_identity(&identity) == UR_RESULT_SUCCESS;
}

ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply) {
    (void)device;
    switch (query) {
    case UR_DEVICE_INFO_COMPILER_AVAILABLE:
    case UR_DEVICE_INFO_LINKER_AVAILABLE:
        return reply_number(reply, has_compiler());
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
        return reply_if_known(reply, query, clock_megahertz());
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
        return reply_number(reply, machine_free_memory());
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
        return reply_if_known(reply, query, cache_number(0, "coherency_line_size"));
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
        return reply_if_known(reply, query, last_level_cache_bytes());
    default:
        return NOT_ANSWERED;
    }
}
