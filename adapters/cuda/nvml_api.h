// The part of NVML that the binding uses, under NVIDIA's names. test/health compares it with
// nvml.h.
#ifndef YOKE_CUDA_NVML_API_H
#define YOKE_CUDA_NVML_API_H

typedef struct nvmlDevice_st *nvmlDevice_t;

enum {
    nvmlClocksThrottleReasonGpuIdle = 0x1,
    nvmlClocksThrottleReasonApplicationsClocksSetting = 0x2,
    nvmlClocksThrottleReasonSwPowerCap = 0x4,
    nvmlClocksThrottleReasonSwThermalSlowdown = 0x20,
    nvmlClocksThrottleReasonHwThermalSlowdown = 0x40,
    nvmlClocksThrottleReasonHwPowerBrakeSlowdown = 0x80,
};

#endif
