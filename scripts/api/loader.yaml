# The loader and its configuration.

handles:
  ur_loader_config_handle_t: INVALID_VALUE

enums:
  ur_loader_config_info_t:
    AVAILABLE_LAYERS: [0, "char[]"]
    REFERENCE_COUNT: [1, uint32_t]

flags:
  ur_device_init_flag_t:
    GPU: 0
    CPU: 1
    FPGA: 2
    MCA: 3
    VPU: 4

structs:
  ur_code_location_t:
    - const char *functionName | inout
    - const char *sourceFile | inout
    - uint32_t lineNumber | inout
    - uint32_t columnNumber | inout

callbacks:
  ur_code_location_callback_t:
    returns: ur_code_location_t
    params:
      - void *pUserData | inout

functions:
  urLoaderConfigCreate:
    id: 172
    params:
      - ur_loader_config_handle_t *phLoaderConfig | out alloc

  urLoaderConfigRetain:
    id: 174
    params:
      - ur_loader_config_handle_t hLoaderConfig | retain

  urLoaderConfigRelease:
    id: 173
    only_releases: true
    params:
      - ur_loader_config_handle_t hLoaderConfig | release

  urLoaderConfigGetInfo:
    id: 175
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - ur_loader_config_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urLoaderConfigEnableLayer:
    id: 176
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - const char *pLayerName

  urLoaderConfigSetCodeLocationCallback:
    id: 200
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - ur_code_location_callback_t pfnCodeloc
      - void *pUserData | inout optional

  urLoaderConfigSetMockingEnabled:
    id: 229
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - ur_bool_t enable

  urLoaderInit:
    id: 201
    params:
      - ur_device_init_flags_t device_flags
      - ur_loader_config_handle_t hLoaderConfig | optional

  urLoaderTearDown:
    id: 202
