# Contexts.

handles:
  ur_context_handle_t: INVALID_CONTEXT

enums:
  ur_context_info_t:
    NUM_DEVICES: [0, uint32_t]
    DEVICES: [1, "ur_device_handle_t[]"]
    REFERENCE_COUNT: [2, uint32_t]
    USM_MEMCPY2D_SUPPORT: [3, ur_bool_t]
    USM_FILL2D_SUPPORT: [4, ur_bool_t]

flags:
  ur_context_flag_t:
    TBD: 0

structs:
  ur_context_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_context_flags_t flags

  ur_context_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

callbacks:
  ur_context_extended_deleter_t:
    returns: void
    params:
      - void *pUserData | inout

functions:
  urContextCreate:
    about: Makes a context over devices of one platform.
    id: 1
    params:
      - uint32_t DeviceCount
      - const ur_device_handle_t *phDevices | count(DeviceCount)
      - const ur_context_properties_t *pProperties | optional
      - ur_context_handle_t *phContext | out alloc
    refuses:
      - INVALID_VALUE: DeviceCount == 0

  urContextRetain:
    about: Adds a reference to the context.
    id: 2
    params:
      - ur_context_handle_t hContext | retain

  urContextRelease:
    about: Drops a reference to the context.
    id: 3
    only_releases: true
    params:
      - ur_context_handle_t hContext | release

  urContextGetInfo:
    about: Answers a query about the context.
    id: 4
    params:
      - ur_context_handle_t hContext
      - ur_context_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urContextGetNativeHandle:
    about: Gives the driver's own object for the context.
    id: 5
    params:
      - ur_context_handle_t hContext
      - ur_native_handle_t *phNativeContext | out

  urContextCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a context.
    id: 6
    params:
      - ur_native_handle_t hNativeContext
      - ur_adapter_handle_t hAdapter
      - uint32_t numDevices
      - const ur_device_handle_t *phDevices | optional count(numDevices)
      - const ur_context_native_properties_t *pProperties | optional
      - ur_context_handle_t *phContext | out alloc

  urContextSetExtendedDeleter:
    about: Adds a callback that runs when the context is destroyed.
    id: 7
    params:
      - ur_context_handle_t hContext
      - ur_context_extended_deleter_t pfnDeleter
      - void *pUserData | inout optional
