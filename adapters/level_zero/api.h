// The part of Level Zero that the adapter uses, under the specification's names, so that no SDK is
// needed to build. test/level_zero/declarations.py compares every line with the real headers.
#ifndef YOKE_LEVEL_ZERO_API_H
#define YOKE_LEVEL_ZERO_API_H

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(clang-analyzer-optin.performance.Padding): the layouts are the ABI's.

typedef struct _ze_driver_handle_t *ze_driver_handle_t;
typedef struct _ze_device_handle_t *ze_device_handle_t;
typedef struct _ze_context_handle_t *ze_context_handle_t;
typedef struct _ze_command_list_handle_t *ze_command_list_handle_t;
typedef struct _ze_event_pool_handle_t *ze_event_pool_handle_t;
typedef struct _ze_event_handle_t *ze_event_handle_t;
typedef struct _ze_module_handle_t *ze_module_handle_t;
typedef struct _ze_module_build_log_handle_t *ze_module_build_log_handle_t;
typedef struct _ze_kernel_handle_t *ze_kernel_handle_t;
typedef struct _ze_physical_mem_handle_t *ze_physical_mem_handle_t;
typedef struct _ze_image_handle_t *ze_image_handle_t;
typedef struct _ze_sampler_handle_t *ze_sampler_handle_t;

typedef uint8_t ze_bool_t;
typedef uint32_t ze_result_t;
typedef uint32_t ze_api_version_t; // The major number is in the upper half.
typedef uint32_t ze_memory_advice_t;
typedef uint32_t ze_memory_access_attribute_t;

enum {
    ZE_RESULT_SUCCESS = 0,
    ZE_RESULT_NOT_READY = 1,
#define LISTED_ERROR(name, number, meaning) ZE_RESULT_ERROR_##name = (number),
#include "errors.def"
#undef LISTED_ERROR
};

enum {
    ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES = 0x1,
    ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 0x3,
    ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 0x4,
    ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES = 0x5,
    ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 0x6,
    ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 0x7,
    ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES = 0x8,
    ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES = 0x9,
    ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES = 0xa,
    ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd,
    ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe,
    ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC = 0xf,
    ZE_STRUCTURE_TYPE_EVENT_POOL_DESC = 0x10,
    ZE_STRUCTURE_TYPE_EVENT_DESC = 0x11,
    ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES = 0xb,
    ZE_STRUCTURE_TYPE_IMAGE_DESC = 0x13,
    ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15,
    ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16,
    ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 0x17,
    ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1b,
    ZE_STRUCTURE_TYPE_MODULE_PROPERTIES = 0x1c,
    ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1d,
    ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 0x1e,
    ZE_STRUCTURE_TYPE_SAMPLER_DESC = 0x1f,
    ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC = 0x20,
    ZE_STRUCTURE_TYPE_EU_COUNT_EXT = 0x10005,
    ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES = 0x10008,
    ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES = 0x1000e,
    ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC = 0x20001,
    ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC = 0x20002,
    ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 = 0x20006,
};

enum {
    ZE_API_VERSION_1_2 = 0x10002,
    ZE_INIT_FLAG_GPU_ONLY = 1 << 0,
    ZE_DEVICE_TYPE_GPU = 1,
    ZE_DEVICE_PROPERTY_FLAG_INTEGRATED = 1 << 0,
    ZE_DEVICE_PROPERTY_FLAG_ECC = 1 << 2,
    ZE_DEVICE_MODULE_FLAG_FP16 = 1 << 0,
    ZE_DEVICE_MODULE_FLAG_FP64 = 1 << 1,
    ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 1 << 2,
    ZE_DEVICE_FP_FLAG_DENORM = 1 << 0,
    ZE_DEVICE_FP_FLAG_INF_NAN = 1 << 1,
    ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST = 1 << 2,
    ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO = 1 << 3,
    ZE_DEVICE_FP_FLAG_ROUND_TO_INF = 1 << 4,
    ZE_DEVICE_FP_FLAG_FMA = 1 << 5,
    ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT = 1 << 6,
    ZE_DEVICE_FP_FLAG_SOFT_FLOAT = 1 << 7,
    ZE_MEMORY_ACCESS_CAP_FLAG_RW = 1 << 0,
    ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC = 1 << 1,
    ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT = 1 << 2,
    ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC = 1 << 3,
    ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1 << 0,
    ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY = 1 << 1,
    ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS = 1 << 2,
    ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2,
    ZE_COMMAND_QUEUE_PRIORITY_NORMAL = 0,
    ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW = 1,
    ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH = 2,
    ZE_MEMORY_ADVICE_SET_READ_MOSTLY = 0,
    ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY = 1,
    ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION = 2,
    ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION = 3,
    ZE_MEMORY_ADVICE_SET_NON_ATOMIC_MOSTLY = 4,
    ZE_MEMORY_ADVICE_CLEAR_NON_ATOMIC_MOSTLY = 5,
    ZE_MEMORY_ADVICE_BIAS_CACHED = 6,
    ZE_MEMORY_ADVICE_BIAS_UNCACHED = 7,
    ZE_MEMORY_TYPE_UNKNOWN = 0,
    ZE_MEMORY_TYPE_HOST = 1,
    ZE_MEMORY_TYPE_DEVICE = 2,
    ZE_MEMORY_TYPE_SHARED = 3,
    ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE = 1,
    ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY = 2,
    ZE_EVENT_POOL_FLAG_HOST_VISIBLE = 1 << 0,
    ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP = 1 << 2,
    ZE_EVENT_SCOPE_FLAG_DEVICE = 1 << 1,
    ZE_EVENT_SCOPE_FLAG_HOST = 1 << 2,
    ZE_MODULE_FORMAT_IL_SPIRV = 0,
    ZE_MODULE_FORMAT_NATIVE = 1,
    ZE_MODULE_PROPERTY_FLAG_IMPORTS = 1 << 0,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1 << 0,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 1 << 1,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 1 << 2,
    ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE = 1 << 0,
    ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC = 1,
};

enum {
    ZE_IMAGE_FLAG_KERNEL_WRITE = 1 << 0,
    ZE_IMAGE_TYPE_1D = 0,
    ZE_IMAGE_TYPE_1DARRAY = 1,
    ZE_IMAGE_TYPE_2D = 2,
    ZE_IMAGE_TYPE_2DARRAY = 3,
    ZE_IMAGE_TYPE_3D = 4,
    ZE_IMAGE_FORMAT_LAYOUT_8 = 0,
    ZE_IMAGE_FORMAT_LAYOUT_16 = 1,
    ZE_IMAGE_FORMAT_LAYOUT_32 = 2,
    ZE_IMAGE_FORMAT_LAYOUT_8_8 = 3,
    ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 = 4,
    ZE_IMAGE_FORMAT_LAYOUT_16_16 = 5,
    ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 = 6,
    ZE_IMAGE_FORMAT_LAYOUT_32_32 = 7,
    ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 = 8,
    ZE_IMAGE_FORMAT_LAYOUT_10_10_10_2 = 9,
    ZE_IMAGE_FORMAT_LAYOUT_5_6_5 = 11,
    ZE_IMAGE_FORMAT_LAYOUT_5_5_5_1 = 12,
    ZE_IMAGE_FORMAT_TYPE_UINT = 0,
    ZE_IMAGE_FORMAT_TYPE_SINT = 1,
    ZE_IMAGE_FORMAT_TYPE_UNORM = 2,
    ZE_IMAGE_FORMAT_TYPE_SNORM = 3,
    ZE_IMAGE_FORMAT_TYPE_FLOAT = 4,
    ZE_IMAGE_FORMAT_SWIZZLE_R = 0,
    ZE_IMAGE_FORMAT_SWIZZLE_G = 1,
    ZE_IMAGE_FORMAT_SWIZZLE_B = 2,
    ZE_IMAGE_FORMAT_SWIZZLE_A = 3,
    ZE_IMAGE_FORMAT_SWIZZLE_0 = 4,
    ZE_IMAGE_FORMAT_SWIZZLE_1 = 5,
    ZE_SAMPLER_ADDRESS_MODE_NONE = 0,
    ZE_SAMPLER_ADDRESS_MODE_REPEAT = 1,
    ZE_SAMPLER_ADDRESS_MODE_CLAMP = 2,
    ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER = 3,
    ZE_SAMPLER_ADDRESS_MODE_MIRROR = 4,
    ZE_SAMPLER_FILTER_MODE_NEAREST = 0,
    ZE_SAMPLER_FILTER_MODE_LINEAR = 1,
};

#define ZE_MODULE_PROGRAM_EXP_NAME "ZE_experimental_module_program"
#define ZE_GLOBAL_OFFSET_EXP_NAME "ZE_experimental_global_offset"
#define ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME "ZE_experimental_relaxed_allocation_limits"
#define ZE_IMAGE_COPY_EXT_NAME "ZE_extension_image_copy"
#define ZE_DEVICE_MEMORY_PROPERTIES_EXT_NAME "ZE_extension_device_memory_properties"
#define ZE_EU_COUNT_EXT_NAME "ZE_extension_eu_count"
#define ZE_PCI_PROPERTIES_EXT_NAME "ZE_extension_pci_properties"

typedef struct {
    uint32_t stype;
    void *pNext;
    uint8_t uuid[16];
    uint32_t driverVersion;
} ze_driver_properties_t;

typedef struct {
    char name[256];
    uint32_t version;
} ze_driver_extension_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t type;
    uint32_t vendorId;
    uint32_t deviceId;
    uint32_t flags;
    uint32_t subdeviceId;
    uint32_t coreClockRate;
    uint64_t maxMemAllocSize;
    uint32_t maxHardwareContexts;
    uint32_t maxCommandQueuePriority;
    uint32_t numThreadsPerEU;
    uint32_t physicalEUSimdWidth;
    uint32_t numEUsPerSubslice;
    uint32_t numSubslicesPerSlice;
    uint32_t numSlices;
    uint64_t timerResolution;
    uint32_t timestampValidBits;
    uint32_t kernelTimestampValidBits;
    uint8_t uuid[16];
    char name[256];
} ze_device_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t maxTotalGroupSize;
    uint32_t maxGroupSizeX;
    uint32_t maxGroupSizeY;
    uint32_t maxGroupSizeZ;
    uint32_t maxGroupCountX;
    uint32_t maxGroupCountY;
    uint32_t maxGroupCountZ;
    uint32_t maxSharedLocalMemory;
    uint32_t numSubGroupSizes;
    uint32_t subGroupSizes[8];
} ze_device_compute_properties_t;

enum {
    ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS = 1,
    ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS = 2,
};

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t flags;
} ze_device_p2p_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t spirvVersionSupported;
    uint32_t flags;
    uint32_t fp16flags;
    uint32_t fp32flags;
    uint32_t fp64flags;
    uint32_t maxArgumentsSize;
    uint32_t printfBufferSize;
    uint8_t nativeKernelSupported[16];
} ze_device_module_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t flags;
    size_t maxMemoryFillPatternSize;
    uint32_t numQueues;
} ze_command_queue_group_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t flags;
    uint32_t maxClockRate;
    uint32_t maxBusWidth;
    uint64_t totalSize;
    char name[256];
} ze_device_memory_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t hostAllocCapabilities;
    uint32_t deviceAllocCapabilities;
    uint32_t sharedSingleDeviceAllocCapabilities;
    uint32_t sharedCrossDeviceAllocCapabilities;
    uint32_t sharedSystemAllocCapabilities;
} ze_device_memory_access_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t flags;
    size_t cacheSize;
} ze_device_cache_properties_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t numTotalEUs;
} ze_eu_count_ext_t;

typedef struct {
    uint32_t domain;
    uint32_t bus;
    uint32_t device;
    uint32_t function;
} ze_pci_address_ext_t;

typedef struct {
    int32_t genVersion;
    int32_t width;
    int64_t maxBandwidth;
} ze_pci_speed_ext_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    ze_pci_address_ext_t address;
    ze_pci_speed_ext_t maxSpeed;
} ze_pci_ext_properties_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_context_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t ordinal;
    uint32_t index;
    uint32_t flags;
    uint32_t mode;
    uint32_t priority;
} ze_command_queue_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t commandQueueGroupOrdinal;
    uint32_t flags;
} ze_command_list_desc_t;

typedef struct {
    uint32_t originX;
    uint32_t originY;
    uint32_t originZ;
    uint32_t width;
    uint32_t height;
    uint32_t depth;
} ze_copy_region_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    uint32_t count;
} ze_event_pool_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t index;
    uint32_t signal;
    uint32_t wait;
} ze_event_desc_t;

typedef struct {
    uint64_t kernelStart;
    uint64_t kernelEnd;
} ze_kernel_timestamp_data_t;

typedef struct {
    ze_kernel_timestamp_data_t global;
    ze_kernel_timestamp_data_t context;
} ze_kernel_timestamp_result_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    uint32_t ordinal;
} ze_device_mem_alloc_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_host_mem_alloc_desc_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t type;
    uint64_t id;
    uint64_t pageSize;
} ze_memory_allocation_properties_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    size_t size;
} ze_physical_mem_desc_t;

enum {
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC = 0x18,
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD = 0x1a,
};

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_external_memory_export_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    int fd;
} ze_external_memory_export_fd_t;

typedef struct {
    uint32_t numConstants;
    const uint32_t *pConstantIds;
    const void **pConstantValues;
} ze_module_constants_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t format;
    size_t inputSize;
    const uint8_t *pInputModule;
    const char *pBuildFlags;
    const ze_module_constants_t *pConstants;
} ze_module_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t count;
    const size_t *inputSizes;
    const uint8_t **pInputModules;
    const char **pBuildFlags;
    const ze_module_constants_t **pConstants;
} ze_module_program_exp_desc_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t flags;
} ze_module_properties_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    const char *pKernelName;
} ze_kernel_desc_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t numKernelArgs;
    uint32_t requiredGroupSizeX;
    uint32_t requiredGroupSizeY;
    uint32_t requiredGroupSizeZ;
    uint32_t requiredNumSubGroups;
    uint32_t requiredSubgroupSize;
    uint32_t maxSubgroupSize;
    uint32_t maxNumSubgroups;
    uint32_t localMemSize;
    uint32_t privateMemSize;
    uint32_t spillMemSize;
    uint8_t uuid[32];
} ze_kernel_properties_t;

typedef struct {
    uint32_t groupCountX;
    uint32_t groupCountY;
    uint32_t groupCountZ;
} ze_group_count_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_relaxed_allocation_limits_exp_desc_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t type;
    uint64_t physicalSize;
    uint32_t readBandwidth;
    uint32_t writeBandwidth;
    uint32_t bandwidthUnit;
} ze_device_memory_ext_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t maxImageDims1D;
    uint32_t maxImageDims2D;
    uint32_t maxImageDims3D;
    uint64_t maxImageBufferSize;
    uint32_t maxImageArraySlices;
    uint32_t maxSamplers;
    uint32_t maxReadImageArgs;
    uint32_t maxWriteImageArgs;
} ze_device_image_properties_t;

typedef struct {
    uint32_t layout;
    uint32_t type;
    uint32_t x;
    uint32_t y;
    uint32_t z;
    uint32_t w;
} ze_image_format_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    uint32_t type;
    ze_image_format_t format;
    uint64_t width;
    uint32_t height;
    uint32_t depth;
    uint32_t arraylevels;
    uint32_t miplevels;
} ze_image_desc_t;

typedef struct {
    uint32_t originX;
    uint32_t originY;
    uint32_t originZ;
    uint32_t width;
    uint32_t height;
    uint32_t depth;
} ze_image_region_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t addressMode;
    uint32_t filterMode;
    ze_bool_t isNormalized;
} ze_sampler_desc_t;

enum {
    ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES = 0xc,
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD = 0x19,
    ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD = 1 << 0,
    ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF = 1 << 1,
};

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t memoryAllocationImportTypes;
    uint32_t memoryAllocationExportTypes;
    uint32_t imageImportTypes;
    uint32_t imageExportTypes;
} ze_device_external_memory_properties_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
    int fd;
} ze_external_memory_import_fd_t;

// All that follows is newer than API 1.4, and is used where the driver has it.

enum {
    ZE_API_VERSION_1_7 = 0x10007,
    ZE_API_VERSION_1_9 = 0x10009,
    ZE_API_VERSION_1_13 = 0x1000d,
    ZE_API_VERSION_1_15 = 0x1000f,
    ZE_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES = 0x20040,
    ZE_IMAGE_FORMAT_LAYOUT_8_8_8 = 43,
    ZE_IMAGE_FORMAT_LAYOUT_16_16_16 = 44,
    ZE_IMAGE_FORMAT_LAYOUT_32_32_32 = 45,
    ZE_COMMAND_LIST_FLAG_IN_ORDER = 1 << 3,
    ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 1 << 1,
    ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1 << 0,
    ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION = 8,
    ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION = 9,
    ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT = 0x1000f,
    ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES = 0x10013,
    ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x20021,
    ZE_STRUCTURE_TYPE_DEVICE_CACHELINE_SIZE_EXT = 0x20028,
    ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES = 0x20041,
};

typedef struct {
    uint32_t stype;
    void *pNext;
    uint64_t id;
    uint64_t size;
} ze_physical_mem_properties_t;

#define ZE_BFLOAT16_CONVERSIONS_EXT_NAME "ZE_extension_bfloat16_conversions"
#define ZE_CACHELINE_SIZE_EXT_NAME "ZE_extension_device_cache_line_size"
#define ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME "ZE_extension_device_usablemem_size_properties"
#define ZE_DEVICE_IP_VERSION_EXT_NAME "ZE_extension_device_ip_version"
#define ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME "ZE_experimental_immediate_command_list_append"
#define ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME "ZE_extension_kernel_max_group_size_properties"

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_init_driver_type_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t ipVersion;
} ze_device_ip_version_ext_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint64_t currUsableMemSize;
} ze_device_usablemem_size_ext_properties_t;

enum {
    ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS = 1 << 0,
    ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE = 1 << 1,
    ZE_STRUCTURE_TYPE_SRGB_EXT_DESC = 0x10006,
    ZE_STRUCTURE_TYPE_PITCHED_ALLOC_DEVICE_EXP_PROPERTIES = 0x2001d,
    ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC = 0x2001e,
    ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC = 0x2001f,
    ZE_STRUCTURE_TYPE_PITCHED_ALLOC_2DIMAGE_LINEAR_PITCH_EXP_INFO = 0x20038,
    ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC = 0x20042,
};

#define ZE_BINDLESS_IMAGE_EXP_NAME "ZE_experimental_bindless_image"
#define ZE_SRGB_EXT_NAME "ZE_extension_srgb"

typedef struct {
    uint32_t stype;
    const void *pNext;
    ze_bool_t sRGB;
} ze_srgb_ext_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_image_bindless_exp_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    void *ptr;
} ze_image_pitched_exp_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    size_t rowPitch;
    size_t slicePitch;
} ze_custom_pitch_exp_desc_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    size_t maxImageLinearWidth;
    size_t maxImageLinearHeight;
} ze_device_pitched_alloc_exp_properties_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    size_t pitchAlign;
    size_t maxSupportedPitch;
} ze_pitched_alloc_2dimage_linear_pitch_exp_info_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t maxGroupSize;
} ze_kernel_max_group_size_properties_ext_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    size_t cacheLineSize;
} ze_device_cache_line_size_ext_t;

enum {
    ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_EXT_DESC = 0x20022,
    ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_FD_EXT_DESC = 0x20024,
    ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_EXT = 0x20025,
    ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_WAIT_PARAMS_EXT = 0x20026,
    ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_FD = 1 << 0,
    ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_FD = 1 << 7,
};

#define ZE_EXTERNAL_SEMAPHORES_EXTENSION_NAME "ZE_extension_external_semaphores"

typedef struct _ze_external_semaphore_ext_handle_t *ze_external_semaphore_ext_handle_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} ze_external_semaphore_ext_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    int fd;
} ze_external_semaphore_fd_ext_desc_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint64_t value;
} ze_external_semaphore_signal_params_ext_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    uint64_t value;
} ze_external_semaphore_wait_params_ext_t;

// NOLINTEND(clang-analyzer-optin.performance.Padding)

#endif
