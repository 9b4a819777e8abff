# Unified shared memory and its pools.

handles:
  ur_usm_pool_handle_t: INVALID_VALUE

enums:
  ur_usm_type_t:
    UNKNOWN: 0
    HOST: 1
    DEVICE: 2
    SHARED: 3

  ur_usm_alloc_info_t:
    TYPE: [0, ur_usm_type_t]
    BASE_PTR: [1, void *]
    SIZE: [2, size_t]
    DEVICE: [3, ur_device_handle_t]
    POOL: [4, ur_usm_pool_handle_t, optional]

  ur_usm_pool_info_t:
    REFERENCE_COUNT: [0, uint32_t]
    CONTEXT: [1, ur_context_handle_t]
    RELEASE_THRESHOLD_EXP: [0x2050, size_t]
    MAXIMUM_SIZE_EXP: [0x2051, size_t]
    RESERVED_CURRENT_EXP: [0x2052, size_t]
    RESERVED_HIGH_EXP: [0x2053, size_t]
    USED_CURRENT_EXP: [0x2054, size_t]
    USED_HIGH_EXP: [0x2055, size_t]

flags:
  ur_usm_host_mem_flag_t:
    INITIAL_PLACEMENT: 0

  ur_usm_device_mem_flag_t:
    WRITE_COMBINED: 0
    INITIAL_PLACEMENT: 1
    DEVICE_READ_ONLY: 2

  ur_usm_pool_flag_t:
    ZERO_INITIALIZE_BLOCK: 0
    USE_NATIVE_MEMORY_POOL_EXP: 1
    READ_ONLY_EXP: 2

  ur_usm_advice_flag_t:
    DEFAULT: 0
    SET_READ_MOSTLY: 1
    CLEAR_READ_MOSTLY: 2
    SET_PREFERRED_LOCATION: 3
    CLEAR_PREFERRED_LOCATION: 4
    SET_NON_ATOMIC_MOSTLY: 5
    CLEAR_NON_ATOMIC_MOSTLY: 6
    BIAS_CACHED: 7
    BIAS_UNCACHED: 8
    SET_ACCESSED_BY_DEVICE: 9
    CLEAR_ACCESSED_BY_DEVICE: 10
    SET_ACCESSED_BY_HOST: 11
    CLEAR_ACCESSED_BY_HOST: 12
    SET_PREFERRED_LOCATION_HOST: 13
    CLEAR_PREFERRED_LOCATION_HOST: 14
    SET_NON_COHERENT_MEMORY: 15
    CLEAR_NON_COHERENT_MEMORY: 16

  ur_exp_usm_host_alloc_register_flag_t:
    READ_ONLY: 0

structs:
  ur_usm_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_usm_advice_flags_t hints
    - uint32_t align

  ur_usm_host_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_usm_host_mem_flags_t flags

  ur_usm_device_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_usm_device_mem_flags_t flags

  ur_usm_alloc_location_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - uint32_t location

  ur_usm_pool_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_usm_pool_flags_t flags

  ur_usm_pool_limits_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - size_t maxPoolableSize
    - size_t minDriverAllocSize

  ur_usm_pool_buffer_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - void *pMem
    - size_t size
    - ur_usm_type_t memType
    - ur_device_handle_t device | optional

  ur_exp_usm_host_alloc_register_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_usm_host_alloc_register_flags_t flags

functions:
  urUSMHostAlloc:
    about: Allocates host memory that the context's devices can reach.
    id: 107
    params:
      - ur_context_handle_t hContext
      - const ur_usm_desc_t *pUSMDesc | optional
      - ur_usm_pool_handle_t pool | optional
      - size_t size
      - void **ppMem | out alloc(HOST, size)
    refuses:
      - INVALID_VALUE: pUSMDesc && pUSMDesc->align != 0 && ((pUSMDesc->align & (pUSMDesc->align - 1)) != 0)
      - INVALID_USM_SIZE: size == 0

  urUSMDeviceAlloc:
    about: Allocates memory on a device.
    id: 108
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_usm_desc_t *pUSMDesc | optional
      - ur_usm_pool_handle_t pool | optional
      - size_t size
      - void **ppMem | out alloc(DEVICE, size)
    refuses:
      - INVALID_VALUE: pUSMDesc && pUSMDesc->align != 0 && ((pUSMDesc->align & (pUSMDesc->align - 1)) != 0)
      - INVALID_USM_SIZE: size == 0

  urUSMSharedAlloc:
    about: Allocates memory that moves between the host and a device.
    id: 109
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_usm_desc_t *pUSMDesc | optional
      - ur_usm_pool_handle_t pool | optional
      - size_t size
      - void **ppMem | out alloc(SHARED, size)
    refuses:
      - INVALID_VALUE: pUSMDesc && pUSMDesc->align != 0 && ((pUSMDesc->align & (pUSMDesc->align - 1)) != 0)
      - INVALID_USM_SIZE: size == 0

  urUSMFree:
    about: Frees an allocation of any kind of USM.
    id: 110
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - void *pMem | release

  urUSMGetMemAllocInfo:
    about: Answers a query about the allocation that holds an address.
    id: 111
    params:
      - ur_context_handle_t hContext
      - const void *pMem
      - ur_usm_alloc_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional

  urUSMPoolCreate:
    about: Makes a pool for a context.
    id: 112
    params:
      - ur_context_handle_t hContext
      - ur_usm_pool_desc_t *pPoolDesc
      - ur_usm_pool_handle_t *ppPool | out alloc

  urUSMPoolRetain:
    about: Adds a reference to the pool.
    id: 118
    params:
      - ur_usm_pool_handle_t pPool | retain

  urUSMPoolRelease:
    about: Drops a reference to the pool.
    id: 119
    only_releases: true
    params:
      - ur_usm_pool_handle_t pPool | release

  urUSMPoolGetInfo:
    about: Answers a query about the pool.
    id: 120
    params:
      - ur_usm_pool_handle_t hPool
      - ur_usm_pool_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urUSMPoolCreateExp:
    about: Makes a pool for allocation in queue order on one device.
    id: 254
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_usm_pool_desc_t *pPoolDesc
      - ur_usm_pool_handle_t *pPool | out alloc

  urUSMPoolDestroyExp:
    about: Destroys a pool from urUSMPoolCreateExp.
    id: 255
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_usm_pool_handle_t hPool | release

  urUSMPoolGetDefaultDevicePoolExp:
    about: Gives the pool that a device starts with.
    id: 257
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_usm_pool_handle_t *pPool | out

  urUSMPoolGetInfoExp:
    about: Answers a query about a device's pool.
    id: 262
    params:
      - ur_usm_pool_handle_t hPool
      - ur_usm_pool_info_t propName
      - void *pPropValue | out optional
      - size_t *pPropSizeRet | out optional
    refuses:
      - INVALID_NULL_POINTER: pPropValue == NULL && pPropSizeRet == NULL

  urUSMPoolSetInfoExp:
    about: Changes a property of a device's pool.
    id: 265
    params:
      - ur_usm_pool_handle_t hPool
      - ur_usm_pool_info_t propName
      - void *pPropValue
      - size_t propSize

  urUSMPoolSetDevicePoolExp:
    about: Makes a pool the device's current one.
    id: 259
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_usm_pool_handle_t hPool

  urUSMPoolGetDevicePoolExp:
    about: Gives the device's current pool.
    id: 260
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_usm_pool_handle_t *pPool | out

  urUSMPoolTrimToExp:
    about: Returns a pool's unused memory, down to a size.
    id: 261
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_usm_pool_handle_t hPool
      - size_t minBytesToKeep

  urUSMPitchedAllocExp:
    about: Allocates device memory for rows, and gives their pitch.
    id: 132
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_usm_desc_t *pUSMDesc | optional
      - ur_usm_pool_handle_t pool | optional
      - size_t widthInBytes
      - size_t height
      - size_t elementSizeBytes
      - void **ppMem | out alloc(DEVICE, *pResultPitch * height)
      - size_t *pResultPitch | out
    refuses:
      - INVALID_VALUE: pUSMDesc && pUSMDesc->align != 0 && ((pUSMDesc->align & (pUSMDesc->align - 1)) != 0)
      - INVALID_USM_SIZE: widthInBytes == 0

  urUSMContextMemcpyExp:
    about: Copies between pointers at once, with no queue.
    id: 273
    params:
      - ur_context_handle_t hContext
      - void *pDst | bounds(0, size)
      - const void *pSrc | bounds(0, size)
      - size_t size
    refuses:
      - INVALID_SIZE: size == 0

  urUSMImportExp:
    about: Registers ordinary host memory, to speed up copies.
    id: 163
    params:
      - ur_context_handle_t hContext
      - void *pMem
      - size_t size

  urUSMReleaseExp:
    about: Undoes urUSMImportExp.
    id: 164
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - void *pMem

  urUSMHostAllocRegisterExp:
    about: Makes the caller's memory host USM.
    id: 312
    params:
      - ur_context_handle_t hContext
      - void *pHostMem
      - size_t size
      - const ur_exp_usm_host_alloc_register_properties_t *pProperties | optional
    refuses:
      - INVALID_VALUE: size == 0

  urUSMHostAllocUnregisterExp:
    about: Ends the registration that starts at this address.
    id: 313
    params:
      - ur_context_handle_t hContext
      - void *pHostMem
