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
    - uint32_t lineNumber
    - uint32_t columnNumber

callbacks:
  ur_code_location_callback_t:
    returns: ur_code_location_t
    params:
      - void *pUserData | inout

functions:
  urLoaderConfigCreate:
    about: Makes a config to give to urLoaderInit.
    id: 172
    params:
      - ur_loader_config_handle_t *phLoaderConfig | out alloc

  urLoaderConfigRetain:
    about: Adds a reference to the config.
    id: 174
    params:
      - ur_loader_config_handle_t hLoaderConfig | retain

  urLoaderConfigRelease:
    about: Drops a reference to the config.
    id: 173
    only_releases: true
    params:
      - ur_loader_config_handle_t hLoaderConfig | release

  urLoaderConfigGetInfo:
    about: Answers a query about the config.
    id: 175
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - ur_loader_config_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urLoaderConfigEnableLayer:
    about: Asks for a layer by name.
    id: 176
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - const char *pLayerName

  urLoaderConfigSetCodeLocationCallback:
    about: Tells layers how to learn where in the source a call comes from.
    id: 200
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - ur_code_location_callback_t pfnCodeloc
      - void *pUserData | inout optional

  urLoaderConfigSetMockingEnabled:
    about: Asks for a mock in place of the adapters.
    id: 229
    params:
      - ur_loader_config_handle_t hLoaderConfig
      - ur_bool_t enable

  urLoaderInit:
    about: Loads the adapters. Calls nest, and only the first one's config applies.
    id: 201
    params:
      - ur_device_init_flags_t device_flags
      - ur_loader_config_handle_t hLoaderConfig | optional

  urLoaderTearDown:
    about: Undoes one urLoaderInit.
    id: 202
