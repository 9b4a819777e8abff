# Samplers.

handles:
  ur_sampler_handle_t: INVALID_SAMPLER

enums:
  ur_sampler_filter_mode_t:
    NEAREST: 0
    LINEAR: 1

  ur_sampler_addressing_mode_t:
    NONE: 0
    CLAMP_TO_EDGE: 1
    CLAMP: 2
    REPEAT: 3
    MIRRORED_REPEAT: 4

  ur_sampler_info_t:
    REFERENCE_COUNT: [0, uint32_t]
    CONTEXT: [1, ur_context_handle_t]
    NORMALIZED_COORDS: [2, ur_bool_t]
    ADDRESSING_MODE: [3, ur_sampler_addressing_mode_t]
    FILTER_MODE: [4, ur_sampler_filter_mode_t]

structs:
  ur_sampler_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - bool normalizedCoords
    - ur_sampler_addressing_mode_t addressingMode
    - ur_sampler_filter_mode_t filterMode

  ur_sampler_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urSamplerCreate:
    about: Makes a sampler.
    id: 101
    params:
      - ur_context_handle_t hContext
      - const ur_sampler_desc_t *pDesc
      - ur_sampler_handle_t *phSampler | out alloc

  urSamplerRetain:
    about: Adds a reference to the sampler.
    id: 102
    params:
      - ur_sampler_handle_t hSampler | retain

  urSamplerRelease:
    about: Drops a reference to the sampler.
    id: 103
    only_releases: true
    params:
      - ur_sampler_handle_t hSampler | release

  urSamplerGetInfo:
    about: Answers a query about the sampler.
    id: 104
    params:
      - ur_sampler_handle_t hSampler
      - ur_sampler_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urSamplerGetNativeHandle:
    about: Gives the driver's own object for the sampler.
    id: 105
    params:
      - ur_sampler_handle_t hSampler
      - ur_native_handle_t *phNativeSampler | out

  urSamplerCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a sampler.
    id: 106
    params:
      - ur_native_handle_t hNativeSampler
      - ur_context_handle_t hContext
      - const ur_sampler_native_properties_t *pProperties | optional
      - ur_sampler_handle_t *phSampler | out alloc
