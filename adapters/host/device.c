// The host's one platform and device.
#include "adapters/host/device.h"

#include "adapters/backend/backend.h"
#include "adapters/host/executor/cpu_info.h"
#include "adapters/host/executor/executor.h"
#include "adapters/host/machine.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define ARITHMETIC (IEEE_ARITHMETIC | UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT)

const struct backend_identity backend_identity = {
    .kind = UR_BACKEND_NATIVE_CPU,
    .name = "native_cpu",
    .log_setting = SETTING_UR_LOG_NATIVE_CPU,
};

struct vendor {
    const char *code; // The vendor_id of x86, or the CPU implementer of Arm.
    const char *name;
    uint32_t pci_id;
};

static const struct vendor vendors[] = {
    {"GenuineIntel", "Intel", 0x8086}, {"AuthenticAMD", "AMD", 0x1022},
    {"HygonGenuine", "Hygon", 0x1D94}, {"0x41", "Arm", 0x13B5},
    {"0x46", "Fujitsu", 0x10CF},       {"0x48", "HiSilicon", 0x19E5},
    {"0x4e", "NVIDIA", 0x10DE},        {"0x51", "Qualcomm", 0x17CB},
    {"0x61", "Apple", 0x106B},         {"0xc0", "Ampere", 0x1DEF},
};

struct backend_device {
    char name[256];
    char vendor_code[64];
    struct utsname system;
    struct device_profile profile;
};

// A context has no state, since all of them share the process's memory and threads.
struct backend_context {
    char unused;
};

static uint32_t vector_bytes(void) {
    char flags[4096];
    cpu_info_field("flags", flags, sizeof(flags));
    if (strstr(flags, " avx512bw")) {
        return 64;
    }
    return strstr(flags, " avx2") ? 32 : 16;
}

static void identify(struct backend_device *device) {
    uname(&device->system);
    if (!cpu_info_field("vendor_id", device->vendor_code, sizeof(device->vendor_code))) {
        cpu_info_field("CPU implementer", device->vendor_code, sizeof(device->vendor_code));
    }
    // libsycl needs an id from every device. PCI gives 0 to no vendor.
    struct vendor vendor = (struct vendor){device->vendor_code, device->vendor_code, 0};
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strcmp(vendors[i].code, device->vendor_code) == 0) {
            vendor = vendors[i];
        }
    }
    if (!cpu_info_field("model name", device->name, sizeof(device->name))) {
        snprintf(device->name, sizeof(device->name), "%s %s CPU", vendor.name,
                 device->system.machine);
    }
    // Items never run in step with each other, so each is a sub-group of its own.
    static const uint32_t sub_group_size = 1;
    uint32_t bytes = vector_bytes();
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    device->profile = (struct device_profile){
        .vendor = vendor.name,
        .vendor_id = vendor.pci_id,
        .version = device->system.machine,
        .driver_version = YOKE_VERSION,
        .extensions = "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics",
        .compute_units = (uint32_t)machine()->cores,
        .sub_group_sizes = &sub_group_size,
        .sub_group_size_count = 1,
        .timer_nanoseconds = (uint64_t)tick.tv_nsec,
        .vector_widths = {bytes, bytes / 2, bytes / 4, bytes / 8, 0, bytes / 4, bytes / 8},
        .float_arithmetic = ARITHMETIC,
        .double_arithmetic = ARITHMETIC,
        .memory_size = machine()->memory,
        .constant_buffer_size = machine()->memory,
        // Linux lists a memory controller here when it corrects errors.
        .corrects_errors = access("/sys/devices/system/edac/mc/mc0", F_OK) == 0,
        .shares_host_memory = true,
        .emulates_local_memory = true,
        .has_system_scope = true,
        .has_64_bit_atomics = true,
    };
}

ur_result_t backend_start(const struct platform_facts **platforms, uint32_t *count) {
    static struct backend_device device;
    static struct device_facts facts;
    static const char *const no_targets[] = {NULL};
    static const struct platform_facts platform = {
        .name = "Yoke host",
        .vendor = "Yoke",
        .version = YOKE_VERSION,
        .extensions = "",
        .devices = &facts,
        .device_count = 1,
    };
    const ur_device_usm_access_capability_flags_t any_access =
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS |
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS |
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS |
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
    // The counts multiply to less than 2^63, so that groups can be numbered.
    const size_t groups_in_x = INT32_MAX;
    const size_t groups_across = UINT16_MAX;
    const size_t items = EXECUTOR_MAX_GROUP_SIZE;

    identify(&device);
    facts = (struct device_facts){
        .device = &device,
        .type = UR_DEVICE_TYPE_CPU,
        .name = device.name,
        .profile = &device.profile,
        .binary_targets = no_targets,
        .max_group_size = items,
        .max_group_sizes = {items, items, items},
        .max_group_counts = {groups_in_x, groups_across, groups_across},
        .max_global_sizes = {groups_in_x * items, groups_across * items, groups_across * items},
        // Groups are what threads share out, and a loop covers many of them at once.
        .preferred_group_size = 64,
        .local_memory_size = HOST_LOCAL_MEMORY_SIZE,
        .max_parameter_bytes = SIZE_MAX,
        .launch_capabilities = UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
        .max_allocation_size = machine()->memory,
        .allocation_alignment = HOST_ALLOCATION_ALIGNMENT,
        .device_memory_is_host_memory = true,
        .reads_sources_in_turn = true,
        .host_usm = any_access,
        .device_usm = any_access,
        .shared_usm = any_access,
        .cross_device_usm = any_access,
        .system_usm = any_access,
    };
    *platforms = &platform;
    *count = 1;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_context_create(struct backend_device *const *devices, uint32_t count,
                                   struct backend_context **context) {
    (void)devices;
    (void)count;
    static struct backend_context only;
    *context = &only;
    return UR_RESULT_SUCCESS;
}

void backend_context_destroy(struct backend_context *context) {
    (void)context;
}
