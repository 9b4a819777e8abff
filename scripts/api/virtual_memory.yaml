# Virtual address ranges and the physical memory behind them.

handles:
  ur_physical_mem_handle_t: INVALID_VALUE

enums:
  ur_virtual_mem_granularity_info_t:
    MINIMUM: [0x30100, size_t]
    RECOMMENDED: [0x30101, size_t]

  ur_virtual_mem_info_t:
    ACCESS_MODE: [0, ur_virtual_mem_access_flags_t]

  ur_physical_mem_info_t:
    CONTEXT: [0, ur_context_handle_t]
    DEVICE: [1, ur_device_handle_t]
    SIZE: [2, size_t]
    PROPERTIES: [3, ur_physical_mem_properties_t]
    REFERENCE_COUNT: [4, uint32_t]

flags:
  ur_virtual_mem_access_flag_t:
    NONE: 0
    READ_WRITE: 1
    READ_ONLY: 2

  ur_physical_mem_flag_t:
    TBD: 0
    ENABLE_IPC: 1

structs:
  ur_physical_mem_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_physical_mem_flags_t flags

functions:
  urVirtualMemGranularityGetInfo:
    about: Gives the unit of virtual ranges and physical memory.
    id: 153
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice | optional
      - size_t allocationSize
      - ur_virtual_mem_granularity_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urVirtualMemReserve:
    about: Reserves addresses with no memory behind them.
    id: 154
    params:
      - ur_context_handle_t hContext
      - const void *pStart | optional
      - size_t size
      - void **ppStart | out

  urVirtualMemFree:
    about: Gives back reserved addresses.
    id: 155
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - const void *pStart
      - size_t size

  urVirtualMemMap:
    about: Puts physical memory behind reserved addresses.
    id: 156
    params:
      - ur_context_handle_t hContext
      - const void *pStart
      - size_t size
      - ur_physical_mem_handle_t hPhysicalMem
      - size_t offset
      - ur_virtual_mem_access_flags_t flags

  urVirtualMemUnmap:
    about: Takes the physical memory from behind addresses.
    id: 157
    params:
      - ur_context_handle_t hContext
      - const void *pStart
      - size_t size

  urVirtualMemSetAccess:
    about: Sets whether a mapped range can be read and written.
    id: 158
    params:
      - ur_context_handle_t hContext
      - const void *pStart
      - size_t size
      - ur_virtual_mem_access_flags_t flags

  urVirtualMemGetInfo:
    about: Answers a query about a mapped range.
    id: 159
    params:
      - ur_context_handle_t hContext
      - const void *pStart
      - size_t size
      - ur_virtual_mem_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional

  urPhysicalMemCreate:
    about: Allocates device memory that has no address yet.
    id: 160
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - size_t size
      - const ur_physical_mem_properties_t *pProperties | optional
      - ur_physical_mem_handle_t *phPhysicalMem | out alloc

  urPhysicalMemRetain:
    about: Adds a reference to the physical memory.
    id: 161
    params:
      - ur_physical_mem_handle_t hPhysicalMem | retain

  urPhysicalMemRelease:
    about: Drops a reference to the physical memory.
    id: 162
    only_releases: true
    params:
      - ur_physical_mem_handle_t hPhysicalMem | release

  urPhysicalMemGetInfo:
    about: Answers a query about the physical memory.
    id: 249
    params:
      - ur_physical_mem_handle_t hPhysicalMem
      - ur_physical_mem_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional
