# Platforms.

handles:
  ur_platform_handle_t: INVALID_PLATFORM

enums:
  ur_platform_info_t:
    NAME: [1, "char[]"]
    VENDOR_NAME: [2, "char[]"]
    VERSION: [3, "char[]"]
    EXTENSIONS: [4, "char[]"]
    PROFILE: [5, "char[]"]
    BACKEND: [6, ur_backend_t]
    ADAPTER: [7, ur_adapter_handle_t]

  ur_api_version_t:
    "0_6": 6
    "0_7": 7
    "0_8": 8
    "0_9": 9
    "0_10": 10
    "0_11": 11
    "0_12": 12
    CURRENT: 12

structs:
  ur_platform_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urPlatformGet:
    about: Lists an adapter's platforms.
    id: 72
    params:
      - ur_adapter_handle_t hAdapter
      - uint32_t NumEntries
      - ur_platform_handle_t *phPlatforms | out optional count(NumEntries) root
      - uint32_t *pNumPlatforms | out optional
    refuses:
      - INVALID_SIZE: NumEntries == 0 && phPlatforms != NULL
      - INVALID_VALUE: pNumPlatforms == NULL && phPlatforms == NULL

  urPlatformGetInfo:
    about: Answers a query about the platform.
    id: 73
    params:
      - ur_platform_handle_t hPlatform
      - ur_platform_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urPlatformGetApiVersion:
    about: Gives the version of this API that the platform implements.
    id: 74
    params:
      - ur_platform_handle_t hPlatform
      - ur_api_version_t *pVersion | out

  urPlatformGetNativeHandle:
    about: Gives the driver's own object for the platform.
    id: 75
    params:
      - ur_platform_handle_t hPlatform
      - ur_native_handle_t *phNativePlatform | out

  urPlatformCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a platform.
    id: 76
    params:
      - ur_native_handle_t hNativePlatform
      - ur_adapter_handle_t hAdapter
      - const ur_platform_native_properties_t *pProperties | optional
      - ur_platform_handle_t *phPlatform | out alloc root

  urPlatformGetBackendOption:
    about: Translates a compiler option, such as -O2, for the platform.
    id: 114
    params:
      - ur_platform_handle_t hPlatform
      - const char *pFrontendOption
      - const char **ppPlatformOption | out
