// A stand-in for NVML, over the simulated driver's first two devices.
#include "adapters/cuda/nvml_api.h"
#include "test/drivers/health/readings.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

#define OWN_CALL(need, symbol, result, ...) EXPORTED result symbol(__VA_ARGS__);
#include "adapters/cuda/nvml_symbols.def"

enum {
    UNINITIALIZED = 1,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
    DRIVER_NOT_LOADED = 9,
};

static struct nvmlDevice_st {
    const char *address;
} devices[] = {{"0000:1A:00.0"}, {"0000:1B:00.0"}};
static bool has_started;

// The real one opens CUDA's driver too.
int nvmlInit_v2(void) {
    has_started = !getenv(HEALTH_FAILS) && dlopen("libcuda.so.1", RTLD_NOW);
    return has_started ? 0 : DRIVER_NOT_LOADED;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *device) {
    for (size_t i = 0; has_started && i < sizeof devices / sizeof *devices; i++) {
        if (strcasecmp(address, devices[i].address) == 0) {
            *device = &devices[i];
            return 0;
        }
    }
    return has_started ? NOT_FOUND : UNINITIALIZED;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *reasons) {
    *reasons = device == devices
                   ? nvmlClocksThrottleReasonSwPowerCap | nvmlClocksThrottleReasonSwThermalSlowdown
                   : nvmlClocksThrottleReasonGpuIdle;
    return 0;
}

int nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned *percent) {
    if (device == devices) {
        return NOT_SUPPORTED;
    }
    *percent = FAN_PERCENT;
    return 0;
}

int nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t device, unsigned *least,
                                                 unsigned *most) {
    if (device != devices) {
        return NOT_SUPPORTED;
    }
    *least = LEAST_MILLIWATTS;
    *most = MOST_MILLIWATTS;
    return 0;
}
