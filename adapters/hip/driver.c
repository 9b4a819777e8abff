// Opens AMD's runtime, and names its attributes, errors and devices.
#include "adapters/hip/guarded_calls.h"
#include "adapters/prelude/prelude.h"
#include "adapters/stream/status.h"
#include "adapters/stream/toolkit.h"
#include "util/neighbours.h"
#include "util/numbers.h"

#include <stdio.h>
#include <string.h>

// ROCm 6 changed enumerations and layouts under the same names.
#define OLDEST_MAJOR_VERSION 6

// An odd size, which no other library's allocation at the probe's address would have.
#define RESET_PROBE_BYTES 61

const struct backend_identity backend_identity = {UR_BACKEND_HIP, "hip", SETTING_UR_LOG_HIP};

const struct vendor_error binding_errors[] = {
    VENDOR_ERROR(hipErrorInvalidConfiguration, 9, INVALID_WORK_GROUP_SIZE),
    VENDOR_ERROR(hipErrorInsufficientDriver, 35, DEVICE_NOT_AVAILABLE),
    VENDOR_ERROR(hipErrorSharedObjectInitFailed, 303, INVALID_BINARY),
    {0},
};

const struct binding_traits binding = {
    .driver_name = "HIP",
    .platform_name = "AMD HIP BACKEND",
    .vendor = "AMD Corporation",
    .vendor_id = 0x1002,
    .gpu_vendor = GPU_AMD,
    .binary_target = UR_DEVICE_BINARY_TARGET_AMDGCN,
    .no_device_remedy = "check that rocminfo lists a GPU, that this user may open /dev/kfd, and "
                        "that HIP_VISIBLE_DEVICES does not hide it",
    .attributes =
        {
            ATTRIBUTE(MAX_GROUP_SIZE, hipDeviceAttributeMaxThreadsPerBlock, 56),
            ATTRIBUTE(MAX_GROUP_SIZE_X, hipDeviceAttributeMaxBlockDimX, 26),
            ATTRIBUTE(MAX_GROUP_SIZE_Y, hipDeviceAttributeMaxBlockDimY, 27),
            ATTRIBUTE(MAX_GROUP_SIZE_Z, hipDeviceAttributeMaxBlockDimZ, 28),
            ATTRIBUTE(MAX_GROUP_COUNT_X, hipDeviceAttributeMaxGridDimX, 29),
            ATTRIBUTE(MAX_GROUP_COUNT_Y, hipDeviceAttributeMaxGridDimY, 30),
            ATTRIBUTE(MAX_GROUP_COUNT_Z, hipDeviceAttributeMaxGridDimZ, 31),
            ATTRIBUTE(DEFAULT_LOCAL_BYTES, hipDeviceAttributeMaxSharedMemoryPerBlock, 74),
            [ATTRIBUTE_MAX_LOCAL_BYTES] = NO_ATTRIBUTE, // A group may have all of it unasked.
            ATTRIBUTE(CONSTANT_BYTES, hipDeviceAttributeTotalConstantMemory, 83),
            ATTRIBUTE(SUB_GROUP_SIZE, hipDeviceAttributeWarpSize, 87),
            ATTRIBUTE(MAX_PITCH, hipDeviceAttributeMaxPitch, 58),
            ATTRIBUTE(GROUP_REGISTERS, hipDeviceAttributeMaxRegistersPerBlock, 71),
            ATTRIBUTE(MULTIPROCESSORS, hipDeviceAttributeMultiprocessorCount, 63),
            ATTRIBUTE(INTEGRATED, hipDeviceAttributeIntegrated, 16),
            ATTRIBUTE(ERROR_CORRECTION, hipDeviceAttributeEccEnabled, 0),
            ATTRIBUTE(MEMORY_BUS_WIDTH, hipDeviceAttributeMemoryBusWidth, 59),
            ATTRIBUTE(CACHE_BYTES, hipDeviceAttributeL2CacheSize, 19),
            ATTRIBUTE(MAJOR, hipDeviceAttributeComputeCapabilityMajor, 23),
            ATTRIBUTE(MINOR, hipDeviceAttributeComputeCapabilityMinor, 61),
            ATTRIBUTE(MANAGED_MEMORY, hipDeviceAttributeManagedMemory, 24),
            ATTRIBUTE(HOST_ATOMICS, hipDeviceAttributeHostNativeAtomicSupported, 15),
            ATTRIBUTE(PAGEABLE_ACCESS, hipDeviceAttributePageableMemoryAccess, 65),
            ATTRIBUTE(HOST_PAGE_TABLES, hipDeviceAttributePageableMemoryAccessUsesHostPageTables,
                      66),
            ATTRIBUTE(CONCURRENT_MANAGED_ACCESS, hipDeviceAttributeConcurrentManagedAccess, 9),
            ATTRIBUTE(PHYSICAL_FILES, hipDeviceAttributeVirtualMemoryManagementSupported, 89),
            ATTRIBUTE(COOPERATIVE_LAUNCH, hipDeviceAttributeCooperativeLaunch, 10),
            ATTRIBUTE(VIRTUAL_MEMORY, hipDeviceAttributeVirtualMemoryManagementSupported, 89),
            ATTRIBUTE(CLOCK_KHZ, hipDeviceAttributeClockRate, 5),
            ATTRIBUTE(MEMORY_CLOCK_KHZ, hipDeviceAttributeMemoryClockRate, 60),
            ATTRIBUTE(COMPUTE_MODE, hipDeviceAttributeComputeMode, 6),
            [ATTRIBUTE_PCI_ID] = 10020, // hipDeviceAttributePciChipId, which ROCm 6 lacks.
        },
    .counts_items_in_32_bits = true,
    .widest_2d_set = 1,
    .sets_rows_on_device_only = true, // Elsewhere ROCm 6 fills one row, and reports success.
    .counts_layers_as_rows = true,
    .copies_packed_pixels = true,
    .peer_atomics_attribute = hipDevP2PAttrNativeAtomicSupported,
    .cache_line_size = 64,
    .has_word_0 = true,
    .prelude = prelude_hip,
    .shortest_graph = 4,
    .allocation_granule = 4096,
};

struct hip_calls hip;
int hip_major_version;
bool hip_needs_version_5;
bool binding_imports_by_address;

static const struct vendor_symbol symbols[] = {
#define SHARED_CALL(need, symbol, slot, ...)                                                       \
    SYMBOL_ENTRY(struct hip_calls, need, symbol, shared.slot)
#define OWN_CALL(need, symbol, ...) SYMBOL_ENTRY(struct hip_calls, need, symbol, symbol)
#define UNGUARDED_CALL OWN_CALL
#include "adapters/hip/symbols.def"
};

// What an older runtime has too, so that it is turned away for its age and not for a symbol.
static const struct vendor_symbol version_symbols[] = {
    {"hipRuntimeGetVersion", offsetof(struct hip_calls, shared.version), true},
    {"hipGetErrorName", offsetof(struct hip_calls, hipGetErrorName), true},
    {"hipGetLastError", offsetof(struct hip_calls, hipGetLastError), true},
    {"hipPeekAtLastError", offsetof(struct hip_calls, hipPeekAtLastError), true},
};

ur_result_t rocm_library_open(const struct vendor_library *library, void *table) {
    const char *const roots[] = {setting_text(SETTING_ROCM_PATH), "/opt/rocm", NULL};
    return toolkit_library_open(library, roots, table);
}

static ur_result_t open_runtime(const struct vendor_library *library) {
    TRY(rocm_library_open(library, &hip));
    guard_install(&hip);
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_version(const char *remedy, int *major, int *minor) {
    int version = 0;
    TRY(driver_result(NULL, hip.shared.version(&version), "reading the runtime's version"));
    *major = version / 10000000;
    *minor = version / 100000 % 100;
    if (*major < OLDEST_MAJOR_VERSION) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION, "HIP %d.%d is too old; %s", *major, *minor,
                    remedy);
    }
    return UR_RESULT_SUCCESS;
}

// Called when no usable runtime was found. Keeps that failure unless there is an older runtime.
static ur_result_t explain_absence(const char *remedy) {
    const struct error absence = *error_last();
    const struct vendor_library any = {
        .files = (const char *const[]){"libamdhip64.so.6", "libamdhip64.so.5", NULL},
        .remedy = remedy,
        .symbols = version_symbols,
        .symbol_count = COUNT_OF(version_symbols),
    };
    int major = 0;
    int minor = 0;
    if (open_runtime(&any) == UR_RESULT_SUCCESS &&
        read_version(remedy, &major, &minor) == UR_RESULT_ERROR_UNSUPPORTED_VERSION) {
        return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    return fail(absence.code, "%s", absence.message);
}

ur_result_t binding_open(int *major, int *minor) {
    const struct vendor_library library = {
        .files = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", NULL},
        .remedy = "install ROCm 6 or 7 (AMD's repositories and conda-forge: hip-runtime-amd), or "
                  "set ROCM_PATH to it",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    if (open_runtime(&library) != UR_RESULT_SUCCESS) {
        return explain_absence(library.remedy);
    }
    TRY(read_version(library.remedy, major, minor));
    hip_major_version = *major;
    binding_imports_by_address = *major == 6 || (*major == 7 && *minor == 0);
    hip_needs_version_5 = *major == 6 && *minor < 4;
    neighbours_watch(&(struct watched_driver){library.files[*major == 6], "hipInit", NULL});
    driver = hip.shared;
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_describe(struct backend_device *device) {
    hipDeviceProp_tR0600 properties = {0};
    TRY(driver_result(device, hip.hipGetDevicePropertiesR0600(&properties, device->id),
                      "describing a device"));
    // libsycl knows "gfx90a", and not "gfx90a:sramecc+:xnack-".
    snprintf(device->architecture, sizeof device->architecture, "%.*s",
             (int)strcspn(properties.gcnArchName, ":"), properties.gcnArchName);
    int has_images = 0;
    TRY(driver_result(
        device, driver.device_attribute(&has_images, hipDeviceAttributeImageSupport, device->id),
        "describing a device"));
    device->has_images = has_images;
    device->profile.has_sequential_consistency = true;
    device->profile.has_system_scope = true;
    device->profile.has_independent_sub_groups = true;
    return UR_RESULT_SUCCESS;
}

int binding_get_current(uintptr_t *word) {
    int id = 0;
    int status = hip.hipGetDevice(&id);
    *word = (uintptr_t)id;
    return status;
}

bool binding_is_current_and_whole(struct backend_device *device) {
    (void)device;
    return false;
}

int binding_set_current(uintptr_t word) {
    return hip.hipSetDevice((int)word);
}

// HIP tells of a reset only in that the device's allocations are gone, so one is kept to ask for.
static __attribute__((cold)) int allocate_reset_probe(struct backend_device *device) {
    uintptr_t current;
    void *reset_probe = NULL;
    uint64_t none = 0;
    int status = binding_get_current(&current);
    if (status != DRIVER_SUCCESS) {
        return status;
    }
    device->is_used = true;
    status = hip.hipSetDevice(device->id);
    if (status == DRIVER_SUCCESS) {
        status = driver.allocate_device(&reset_probe, RESET_PROBE_BYTES);
    }
    if (status == DRIVER_SUCCESS &&
        !atomic_compare_exchange_strong(&device->reset_probe, &none, (uintptr_t)reset_probe)) {
        driver.free_device(reset_probe);
    }
    binding_set_current(current);
    return status;
}

int binding_prepare(struct backend_device *device, uintptr_t *word) {
    *word = (uintptr_t)device->id;
    return device->reset_probe != 0 ? DRIVER_SUCCESS : allocate_reset_probe(device);
}

// The question takes one of HIP's global locks, so it is asked only beside a neighbour.
bool binding_was_reset(struct backend_device *device) {
    const void *reset_probe = (const void *)(uintptr_t)device->reset_probe;
    if (reset_probe == NULL || !neighbours_are_present()) {
        return false;
    }
    struct memory_block block;
    size_t size = RESET_PROBE_BYTES;
    if (binding_classify(reset_probe, &block) != DRIVER_SUCCESS) {
        return false;
    }
    if (block.type == UR_USM_TYPE_DEVICE) {
        binding_allocation_size(reset_probe, &size);
    }
    return (block.type != UR_USM_TYPE_DEVICE || size != RESET_PROBE_BYTES) &&
           device->reset_probe == (uintptr_t)reset_probe;
}

void binding_forget(struct backend_device *device) {
    if (device->reset_probe != 0) {
        device_activate(device);
        driver.free_device((void *)(uintptr_t)atomic_exchange(&device->reset_probe, 0));
    }
}

int binding_allow_peer(struct backend_device *peer, bool is_allowed) {
    return is_allowed ? hip.hipDeviceEnablePeerAccess(peer->id, 0)
                      : hip.hipDeviceDisablePeerAccess(peer->id);
}
