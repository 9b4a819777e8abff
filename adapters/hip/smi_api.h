// The part of AMD SMI that the binding uses, under AMD's names. test/health compares it with
// amdsmi.h. The named members have had their places since ROCm 6.4, whose structs are no larger.
#ifndef YOKE_HIP_SMI_API_H
#define YOKE_HIP_SMI_API_H

#include <stdint.h>

typedef void *amdsmi_processor_handle;

enum {
    AMDSMI_INIT_AMD_GPUS = 0x2,
};

// From the lowest bit up: 3 for the function, 5 for the slot, 8 for the bus, and the domain.
typedef union {
    uint64_t as_uint;
} amdsmi_bdf_t;

// In microwatts.
typedef struct {
    uint64_t unused_head[3];
    uint64_t min_power_cap;
    uint64_t max_power_cap;
    uint64_t unused_tail[3];
} amdsmi_power_cap_info_t;

// Each is 0, 1, or UINT8_MAX where the device does not tell.
typedef struct {
    uint64_t unused_head[15];
    uint8_t active_prochot_thrm;
    uint8_t active_ppt_pwr;
    uint8_t active_socket_thrm;
    uint8_t active_vr_thrm;
    uint8_t active_hbm_thrm;
    uint64_t unused_tail[736];
} amdsmi_violation_status_t;

#endif
