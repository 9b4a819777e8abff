# Devices and their queries.

handles:
  ur_device_handle_t: INVALID_DEVICE

strings:
  UR_DEVICE_BINARY_TARGET_UNKNOWN: "<unknown>"
  UR_DEVICE_BINARY_TARGET_SPIRV32: spir
  UR_DEVICE_BINARY_TARGET_SPIRV64: spir64
  UR_DEVICE_BINARY_TARGET_SPIRV64_X86_64: spir64_x86_64
  UR_DEVICE_BINARY_TARGET_SPIRV64_GEN: spir64_gen
  UR_DEVICE_BINARY_TARGET_SPIRV64_FPGA: spir64_fpga
  UR_DEVICE_BINARY_TARGET_NVPTX64: nvptx64
  UR_DEVICE_BINARY_TARGET_AMDGCN: amdgcn
  UR_DEVICE_BINARY_TARGET_NATIVE_CPU: native_cpu

enums:
  ur_device_type_t:
    DEFAULT: 1
    ALL: 2
    GPU: 3
    CPU: 4
    FPGA: 5
    MCA: 6
    VPU: 7
    CUSTOM: 8

  ur_device_info_t:
    TYPE: [0, ur_device_type_t]
    VENDOR_ID: [1, uint32_t]
    DEVICE_ID: [2, uint32_t, optional]
    MAX_COMPUTE_UNITS: [3, uint32_t]
    MAX_WORK_ITEM_DIMENSIONS: [4, uint32_t]
    MAX_WORK_ITEM_SIZES: [5, "size_t[]"]
    MAX_WORK_GROUP_SIZE: [6, size_t]
    SINGLE_FP_CONFIG: [7, ur_device_fp_capability_flags_t]
    HALF_FP_CONFIG: [8, ur_device_fp_capability_flags_t]
    DOUBLE_FP_CONFIG: [9, ur_device_fp_capability_flags_t]
    QUEUE_PROPERTIES: [10, ur_queue_flags_t]
    PREFERRED_VECTOR_WIDTH_CHAR: [11, uint32_t]
    PREFERRED_VECTOR_WIDTH_SHORT: [12, uint32_t]
    PREFERRED_VECTOR_WIDTH_INT: [13, uint32_t]
    PREFERRED_VECTOR_WIDTH_LONG: [14, uint32_t]
    PREFERRED_VECTOR_WIDTH_FLOAT: [15, uint32_t]
    PREFERRED_VECTOR_WIDTH_DOUBLE: [16, uint32_t]
    PREFERRED_VECTOR_WIDTH_HALF: [17, uint32_t]
    NATIVE_VECTOR_WIDTH_CHAR: [18, uint32_t]
    NATIVE_VECTOR_WIDTH_SHORT: [19, uint32_t]
    NATIVE_VECTOR_WIDTH_INT: [20, uint32_t]
    NATIVE_VECTOR_WIDTH_LONG: [21, uint32_t]
    NATIVE_VECTOR_WIDTH_FLOAT: [22, uint32_t]
    NATIVE_VECTOR_WIDTH_DOUBLE: [23, uint32_t]
    NATIVE_VECTOR_WIDTH_HALF: [24, uint32_t]
    MAX_CLOCK_FREQUENCY: [25, uint32_t]
    MEMORY_CLOCK_RATE: [26, uint32_t, optional]
    ADDRESS_BITS: [27, uint32_t]
    MAX_MEM_ALLOC_SIZE: [28, uint64_t]
    IMAGE_SUPPORT: [29, ur_bool_t]
    MAX_READ_IMAGE_ARGS: [30, uint32_t]
    MAX_WRITE_IMAGE_ARGS: [31, uint32_t]
    MAX_READ_WRITE_IMAGE_ARGS: [32, uint32_t]
    IMAGE2D_MAX_WIDTH: [33, size_t]
    IMAGE2D_MAX_HEIGHT: [34, size_t]
    IMAGE3D_MAX_WIDTH: [35, size_t]
    IMAGE3D_MAX_HEIGHT: [36, size_t]
    IMAGE3D_MAX_DEPTH: [37, size_t]
    IMAGE_MAX_BUFFER_SIZE: [38, size_t]
    IMAGE_MAX_ARRAY_SIZE: [39, size_t]
    MAX_SAMPLERS: [40, uint32_t]
    MAX_PARAMETER_SIZE: [41, size_t]
    MEM_BASE_ADDR_ALIGN: [42, uint32_t]
    GLOBAL_MEM_CACHE_TYPE: [43, ur_device_mem_cache_type_t]
    GLOBAL_MEM_CACHELINE_SIZE: [44, uint32_t]
    GLOBAL_MEM_CACHE_SIZE: [45, uint64_t]
    GLOBAL_MEM_SIZE: [46, uint64_t]
    GLOBAL_MEM_FREE: [47, uint64_t, optional]
    MAX_CONSTANT_BUFFER_SIZE: [48, uint64_t]
    MAX_CONSTANT_ARGS: [49, uint32_t]
    LOCAL_MEM_TYPE: [50, ur_device_local_mem_type_t]
    LOCAL_MEM_SIZE: [51, uint64_t]
    ERROR_CORRECTION_SUPPORT: [52, ur_bool_t]
    HOST_UNIFIED_MEMORY: [53, ur_bool_t]
    PROFILING_TIMER_RESOLUTION: [54, size_t]
    ENDIAN_LITTLE: [55, ur_bool_t]
    AVAILABLE: [56, ur_bool_t]
    COMPILER_AVAILABLE: [57, ur_bool_t]
    LINKER_AVAILABLE: [58, ur_bool_t]
    EXECUTION_CAPABILITIES: [59, ur_device_exec_capability_flags_t]
    QUEUE_ON_DEVICE_PROPERTIES: [60, ur_queue_flags_t]
    QUEUE_ON_HOST_PROPERTIES: [61, ur_queue_flags_t]
    BUILT_IN_KERNELS: [62, "char[]"]
    PLATFORM: [63, ur_platform_handle_t]
    REFERENCE_COUNT: [64, uint32_t]
    IL_VERSION: [65, "char[]"]
    NAME: [66, "char[]"]
    VENDOR: [67, "char[]"]
    DRIVER_VERSION: [68, "char[]"]
    PROFILE: [69, "char[]"]
    VERSION: [70, "char[]"]
    BACKEND_RUNTIME_VERSION: [71, "char[]"]
    EXTENSIONS: [72, "char[]"]
    PRINTF_BUFFER_SIZE: [73, size_t]
    PREFERRED_INTEROP_USER_SYNC: [74, ur_bool_t]
    PARENT_DEVICE: [75, ur_device_handle_t]
    SUPPORTED_PARTITIONS: [76, "ur_device_partition_t[]"]
    PARTITION_MAX_SUB_DEVICES: [77, uint32_t]
    PARTITION_AFFINITY_DOMAIN: [78, ur_device_affinity_domain_flags_t]
    PARTITION_TYPE: [79, "ur_device_partition_property_t[]"]
    MAX_NUM_SUB_GROUPS: [80, uint32_t]
    SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: [81, ur_bool_t]
    SUB_GROUP_SIZES_INTEL: [82, "uint32_t[]"]
    USM_HOST_SUPPORT: [83, ur_device_usm_access_capability_flags_t]
    USM_DEVICE_SUPPORT: [84, ur_device_usm_access_capability_flags_t]
    USM_SINGLE_SHARED_SUPPORT: [85, ur_device_usm_access_capability_flags_t]
    USM_CROSS_SHARED_SUPPORT: [86, ur_device_usm_access_capability_flags_t]
    USM_SYSTEM_SHARED_SUPPORT: [87, ur_device_usm_access_capability_flags_t]
    UUID: [88, "uint8_t[]", optional]
    PCI_ADDRESS: [89, "char[]", optional]
    GPU_EU_COUNT: [90, uint32_t, optional]
    GPU_EU_SIMD_WIDTH: [91, uint32_t, optional]
    GPU_EU_SLICES: [92, uint32_t, optional]
    GPU_EU_COUNT_PER_SUBSLICE: [93, uint32_t, optional]
    GPU_SUBSLICES_PER_SLICE: [94, uint32_t, optional]
    GPU_HW_THREADS_PER_EU: [95, uint32_t, optional]
    MAX_MEMORY_BANDWIDTH: [96, uint64_t, optional]
    IMAGE_SRGB: [97, ur_bool_t]
    BUILD_ON_SUBDEVICE: [98, ur_bool_t]
    ATOMIC_64: [99, ur_bool_t]
    ATOMIC_MEMORY_ORDER_CAPABILITIES: [100, ur_memory_order_capability_flags_t]
    ATOMIC_MEMORY_SCOPE_CAPABILITIES: [101, ur_memory_scope_capability_flags_t]
    ATOMIC_FENCE_ORDER_CAPABILITIES: [102, ur_memory_order_capability_flags_t]
    ATOMIC_FENCE_SCOPE_CAPABILITIES: [103, ur_memory_scope_capability_flags_t]
    BFLOAT16: [104, ur_bool_t]
    MAX_COMPUTE_QUEUE_INDICES: [105, uint32_t]
    KERNEL_SET_SPECIALIZATION_CONSTANTS: [106, ur_bool_t]
    MEMORY_BUS_WIDTH: [107, uint32_t, optional]
    MAX_WORK_GROUPS_3D: [108, "size_t[3]"]
    ASYNC_BARRIER: [109, ur_bool_t]
    MEM_CHANNEL_SUPPORT: [110, ur_bool_t]
    HOST_PIPE_READ_WRITE_SUPPORT: [111, ur_bool_t]
    MAX_REGISTERS_PER_WORK_GROUP: [112, uint32_t, optional]
    IP_VERSION: [113, uint32_t, optional]
    VIRTUAL_MEMORY_SUPPORT: [114, ur_bool_t]
    ESIMD_SUPPORT: [115, ur_bool_t]
    COMPONENT_DEVICES: [116, "ur_device_handle_t[]", optional]
    COMPOSITE_DEVICE: [117, ur_device_handle_t, optional]
    GLOBAL_VARIABLE_SUPPORT: [118, ur_bool_t]
    USM_POOL_SUPPORT: [119, ur_bool_t]
    NUM_COMPUTE_UNITS: [120, uint32_t]
    PROGRAM_SET_SPECIALIZATION_CONSTANTS: [121, ur_bool_t]
    USE_NATIVE_ASSERT: [122, ur_bool_t]
    CURRENT_CLOCK_THROTTLE_REASONS: [123, ur_device_throttle_reasons_flags_t, optional]
    FAN_SPEED: [124, int32_t, optional]
    MIN_POWER_LIMIT: [125, int32_t, optional]
    MAX_POWER_LIMIT: [126, int32_t, optional]
    BFLOAT16_CONVERSIONS_NATIVE: [127, ur_bool_t]
    KERNEL_LAUNCH_CAPABILITIES: [128, ur_kernel_launch_properties_flags_t]
    LUID: [129, "uint8_t[]", optional]
    NODE_MASK: [130, uint32_t, optional]
    PREFERRED_VECTOR_WIDTH_LONG_LONG: [131, uint32_t]
    NATIVE_VECTOR_WIDTH_LONG_LONG: [132, uint32_t]
    MAX_WORK_GROUPS: [133, size_t]
    XE_STACK_COUNT: [134, uint32_t, optional]
    XE_REGIONS_PER_STACK: [135, uint32_t, optional]
    XE_CLUSTERS_PER_REGION: [136, uint32_t, optional]
    XE_CORES_PER_CLUSTER: [137, uint32_t, optional]
    EUS_PER_XE_CORE: [138, uint32_t, optional]
    MAX_LANES_PER_HW_THREAD: [139, uint32_t, optional]
    COMMAND_BUFFER_SUPPORT_EXP: [0x1000, ur_bool_t]
    COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP: [0x1001, ur_device_command_buffer_update_capability_flags_t]
    COMMAND_BUFFER_EVENT_SUPPORT_EXP: [0x1002, ur_bool_t]
    COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP: [0x1003, ur_bool_t]
    BINDLESS_IMAGES_SUPPORT_EXP: [0x2000, ur_bool_t]
    BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP: [0x2001, ur_bool_t]
    BINDLESS_IMAGES_1D_USM_SUPPORT_EXP: [0x2002, ur_bool_t]
    BINDLESS_IMAGES_2D_USM_SUPPORT_EXP: [0x2003, ur_bool_t]
    IMAGE_PITCH_ALIGN_EXP: [0x2004, uint32_t]
    MAX_IMAGE_LINEAR_WIDTH_EXP: [0x2005, size_t]
    MAX_IMAGE_LINEAR_HEIGHT_EXP: [0x2006, size_t]
    MAX_IMAGE_LINEAR_PITCH_EXP: [0x2007, size_t]
    MIPMAP_SUPPORT_EXP: [0x2008, ur_bool_t]
    MIPMAP_ANISOTROPY_SUPPORT_EXP: [0x2009, ur_bool_t]
    MIPMAP_MAX_ANISOTROPY_EXP: [0x200a, uint32_t]
    MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP: [0x200b, ur_bool_t]
    EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP: [0x200c, ur_bool_t]
    EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP: [0x200e, ur_bool_t]
    CUBEMAP_SUPPORT_EXP: [0x2010, ur_bool_t]
    CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP: [0x2011, ur_bool_t]
    BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP: [0x2012, ur_bool_t]
    BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP: [0x2013, ur_bool_t]
    BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP: [0x2014, ur_bool_t]
    BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP: [0x2015, ur_bool_t]
    BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP: [0x2017, ur_bool_t]
    TIMESTAMP_RECORDING_SUPPORT_EXP: [0x2018, ur_bool_t]
    IMAGE_ARRAY_SUPPORT_EXP: [0x2019, ur_bool_t]
    BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP: [0x201a, ur_bool_t]
    BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP: [0x201b, ur_bool_t]
    BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP: [0x201c, ur_bool_t]
    BINDLESS_IMAGES_GATHER_SUPPORT_EXP: [0x201d, ur_bool_t]
    ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP: [0x2020, ur_bool_t]
    LOW_POWER_EVENTS_SUPPORT_EXP: [0x2021, ur_bool_t]
    2D_BLOCK_ARRAY_CAPABILITIES_EXP: [0x2022, ur_exp_device_2d_block_array_capability_flags_t]
    IPC_MEMORY_SUPPORT_EXP: [0x2023, ur_bool_t]
    IPC_PHYSICAL_MEMORY_SUPPORT_EXP: [0x2024, ur_bool_t]
    REUSABLE_EVENTS_SUPPORT_EXP: [0x2025, ur_bool_t]
    IPC_EVENT_SUPPORT_EXP: [0x2026, ur_bool_t]
    ASYNC_USM_ALLOCATIONS_SUPPORT_EXP: [0x2050, ur_bool_t]
    CLOCK_SUB_GROUP_SUPPORT_EXP: [0x2060, ur_bool_t]
    CLOCK_WORK_GROUP_SUPPORT_EXP: [0x2061, ur_bool_t]
    CLOCK_DEVICE_SUPPORT_EXP: [0x2062, ur_bool_t]
    IS_INTEGRATED_GPU: [0x2070, ur_bool_t]
    GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP: [0x2080, ur_bool_t]
    USM_HOST_ALLOC_REGISTER_SUPPORT_EXP: [0x2090, ur_bool_t]
    PER_EVENT_PROFILING_SUPPORT_EXP: [0x20a0, ur_bool_t]
    USM_P2P_SUPPORT_EXP: [0x4000, ur_bool_t]
    MULTI_DEVICE_COMPILE_SUPPORT_EXP: [0x6000, ur_bool_t]
    DEVICE_WAIT_SUPPORT_EXP: [0x6002, ur_bool_t]
    DYNAMIC_LINK_SUPPORT_EXP: [0x6003, ur_bool_t]
    USM_CONTEXT_MEMCPY_SUPPORT_EXP: [0x7000, ur_bool_t]
    MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP: [0x8000, ur_bool_t]
    ENQUEUE_HOST_TASK_SUPPORT_EXP: [0x9000, ur_bool_t]

  ur_device_partition_t:
    EQUALLY: 0x1086
    BY_COUNTS: 0x1087
    BY_AFFINITY_DOMAIN: 0x1088
    BY_CSLICE: 0x1089

  ur_device_mem_cache_type_t:
    NONE: 0
    READ_ONLY_CACHE: 1
    READ_WRITE_CACHE: 2

  ur_device_local_mem_type_t:
    NONE: 0
    LOCAL: 1
    GLOBAL: 2

flags:
  ur_device_affinity_domain_flag_t:
    NUMA: 0
    L4_CACHE: 1
    L3_CACHE: 2
    L2_CACHE: 3
    L1_CACHE: 4
    NEXT_PARTITIONABLE: 5

  ur_device_fp_capability_flag_t:
    CORRECTLY_ROUNDED_DIVIDE_SQRT: 0
    ROUND_TO_NEAREST: 1
    ROUND_TO_ZERO: 2
    ROUND_TO_INF: 3
    INF_NAN: 4
    DENORM: 5
    FMA: 6
    SOFT_FLOAT: 7

  ur_device_exec_capability_flag_t:
    KERNEL: 0
    NATIVE_KERNEL: 1

  ur_memory_order_capability_flag_t:
    RELAXED: 0
    ACQUIRE: 1
    RELEASE: 2
    ACQ_REL: 3
    SEQ_CST: 4

  ur_memory_scope_capability_flag_t:
    WORK_ITEM: 0
    SUB_GROUP: 1
    WORK_GROUP: 2
    DEVICE: 3
    SYSTEM: 4

  ur_device_usm_access_capability_flag_t:
    ACCESS: 0
    ATOMIC_ACCESS: 1
    CONCURRENT_ACCESS: 2
    ATOMIC_CONCURRENT_ACCESS: 3

  ur_device_throttle_reasons_flag_t:
    POWER_CAP: 0
    CURRENT_LIMIT: 1
    THERMAL_LIMIT: 2
    PSU_ALERT: 3
    SW_RANGE: 4
    HW_RANGE: 5
    OTHER: 6

  ur_kernel_launch_properties_flag_t:
    COOPERATIVE: 0
    CLUSTER_DIMENSION: 1
    WORK_GROUP_MEMORY: 2
    OPPORTUNISTIC_QUEUE_SERIALIZE: 3

  ur_exp_device_2d_block_array_capability_flag_t:
    LOAD: 0
    STORE: 1

unions:
  ur_device_partition_value_t:
    - uint32_t equally | when(EQUALLY)
    - uint32_t count | when(BY_COUNTS)
    - ur_device_affinity_domain_flags_t affinity_domain | when(BY_AFFINITY_DOMAIN)

structs:
  ur_device_binary_t:
    - ur_structure_type_t stype
    - const void *pNext | optional unreliable
    - const char *pDeviceTargetSpec

  ur_device_partition_property_t:
    - ur_device_partition_t type
    - ur_device_partition_value_t value | tagged_by(type)

  ur_device_partition_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - const ur_device_partition_property_t *pProperties
    - size_t PropCount

  ur_device_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urDeviceGet:
    about: Lists a platform's devices of one type, whatever ONEAPI_DEVICE_SELECTOR says.
    id: 8
    params:
      - ur_platform_handle_t hPlatform
      - ur_device_type_t DeviceType
      - uint32_t NumEntries
      - ur_device_handle_t *phDevices | out optional count(NumEntries) alloc root
      - uint32_t *pNumDevices | out optional
    refuses:
      - INVALID_SIZE: NumEntries == 0 && phDevices != NULL
      - INVALID_NULL_POINTER: NumEntries > 0 && phDevices == NULL

  urDeviceGetSelected:
    about: Lists the platform's devices that ONEAPI_DEVICE_SELECTOR takes.
    id: 217
    params:
      - ur_platform_handle_t hPlatform
      - ur_device_type_t DeviceType
      - uint32_t NumEntries
      - ur_device_handle_t *phDevices | out optional count(NumEntries)
      - uint32_t *pNumDevices | out optional
    refuses:
      - INVALID_SIZE: NumEntries == 0 && phDevices != NULL

  urDeviceGetInfo:
    about: Answers a query about the device.
    id: 9
    params:
      - ur_device_handle_t hDevice
      - ur_device_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urDeviceRetain:
    about: Adds a reference to the device.
    id: 10
    params:
      - ur_device_handle_t hDevice | retain

  urDeviceRelease:
    about: Drops a reference to the device.
    id: 11
    only_releases: true
    params:
      - ur_device_handle_t hDevice | release

  urDevicePartition:
    about: Divides a device into sub-devices.
    id: 12
    params:
      - ur_device_handle_t hDevice
      - const ur_device_partition_properties_t *pProperties
      - uint32_t NumDevices
      - ur_device_handle_t *phSubDevices | out optional count(NumDevices) alloc
      - uint32_t *pNumDevicesRet | out optional
    refuses:
      - INVALID_NULL_POINTER: pProperties->pProperties == NULL

  urDeviceSelectBinary:
    about: Picks, by target name, the binary that suits the device.
    id: 13
    params:
      - ur_device_handle_t hDevice
      - const ur_device_binary_t *pBinaries
      - uint32_t NumBinaries
      - uint32_t *pSelectedBinary | out
    refuses:
      - INVALID_SIZE: NumBinaries == 0

  urDeviceGetNativeHandle:
    about: Gives the driver's own object for the device.
    id: 14
    params:
      - ur_device_handle_t hDevice
      - ur_native_handle_t *phNativeDevice | out

  urDeviceCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a device.
    id: 15
    params:
      - ur_native_handle_t hNativeDevice
      - ur_adapter_handle_t hAdapter
      - const ur_device_native_properties_t *pProperties | optional
      - ur_device_handle_t *phDevice | out alloc root

  urDeviceGetGlobalTimestamps:
    about: Reads the device's and the host's clocks together, in nanoseconds.
    id: 16
    params:
      - ur_device_handle_t hDevice
      - uint64_t *pDeviceTimestamp | out optional
      - uint64_t *pHostTimestamp | out optional

  urDeviceWaitExp:
    about: Waits for the work of all of a device's queues.
    id: 293
    params:
      - ur_device_handle_t hDevice
