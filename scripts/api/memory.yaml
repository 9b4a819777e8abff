# Buffers and images.

handles:
  ur_mem_handle_t: INVALID_MEM_OBJECT

enums:
  ur_mem_type_t:
    IMAGE2D: 0
    IMAGE3D: 1
    IMAGE2D_ARRAY: 2
    IMAGE1D: 3
    IMAGE1D_ARRAY: 4
    IMAGE_CUBEMAP_EXP: 0x2000
    IMAGE_GATHER_EXP: 0x2001

  ur_mem_info_t:
    SIZE: [0, size_t]
    CONTEXT: [1, ur_context_handle_t]
    REFERENCE_COUNT: [2, uint32_t]

  ur_image_channel_order_t:
    A: 0
    R: 1
    RG: 2
    RA: 3
    RGB: 4
    RGBA: 5
    BGRA: 6
    ARGB: 7
    ABGR: 8
    INTENSITY: 9
    LUMINANCE: 10
    RX: 11
    RGX: 12
    RGBX: 13
    SRGBA: 14

  ur_image_channel_type_t:
    SNORM_INT8: 0
    SNORM_INT16: 1
    UNORM_INT8: 2
    UNORM_INT16: 3
    UNORM_SHORT_565: 4
    UNORM_SHORT_555: 5
    INT_101010: 6
    SIGNED_INT8: 7
    SIGNED_INT16: 8
    SIGNED_INT32: 9
    UNSIGNED_INT8: 10
    UNSIGNED_INT16: 11
    UNSIGNED_INT32: 12
    HALF_FLOAT: 13
    FLOAT: 14

  ur_image_info_t:
    FORMAT: [0, ur_image_format_t]
    ELEMENT_SIZE: [1, size_t]
    ROW_PITCH: [2, size_t]
    SLICE_PITCH: [3, size_t]
    WIDTH: [4, size_t]
    HEIGHT: [5, size_t]
    DEPTH: [6, size_t]
    ARRAY_SIZE: [7, size_t]
    NUM_MIP_LEVELS: [8, uint32_t]
    NUM_SAMPLES: [9, uint32_t]

  ur_buffer_create_type_t:
    REGION: 0

flags:
  ur_mem_flag_t:
    READ_WRITE: 0
    WRITE_ONLY: 1
    READ_ONLY: 2
    USE_HOST_POINTER: 3
    ALLOC_HOST_POINTER: 4
    ALLOC_COPY_HOST_POINTER: 5

structs:
  ur_image_format_t:
    - ur_image_channel_order_t channelOrder | any_value
    - ur_image_channel_type_t channelType | any_value

  ur_image_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_mem_type_t type | any_value
    - size_t width
    - size_t height
    - size_t depth
    - size_t arraySize
    - size_t rowPitch
    - size_t slicePitch
    - uint32_t numMipLevel
    - uint32_t numSamples

  ur_buffer_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - void *pHost | optional

  ur_buffer_channel_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - uint32_t channel

  ur_buffer_alloc_location_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - uint32_t location

  ur_buffer_region_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - size_t origin
    - size_t size

  ur_mem_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urMemImageCreate:
    about: Makes an image.
    id: 63
    params:
      - ur_context_handle_t hContext
      - ur_mem_flags_t flags
      - const ur_image_format_t *pImageFormat
      - const ur_image_desc_t *pImageDesc
      - void *pHost | optional
      - ur_mem_handle_t *phMem | out alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: pImageDesc->stype != UR_STRUCTURE_TYPE_IMAGE_DESC
        strict: true
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pImageDesc->type > UR_MEM_TYPE_IMAGE1D_ARRAY
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: pImageDesc->numMipLevel != 0
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: pImageDesc->numSamples != 0
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: pImageDesc->rowPitch != 0 && pHost == NULL
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: pImageDesc->slicePitch != 0 && pHost == NULL
      - INVALID_HOST_PTR: pHost == NULL && (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) != 0
      - INVALID_HOST_PTR: pHost != NULL && (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) == 0

  urMemBufferCreate:
    about: Makes a buffer.
    id: 64
    params:
      - ur_context_handle_t hContext
      - ur_mem_flags_t flags
      - size_t size
      - const ur_buffer_properties_t *pProperties | optional
      - ur_mem_handle_t *phBuffer | out alloc
    refuses:
      - INVALID_BUFFER_SIZE: size == 0
      - INVALID_HOST_PTR: pProperties == NULL && (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) != 0
      - INVALID_HOST_PTR: pProperties != NULL && pProperties->pHost == NULL && (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) != 0
      - INVALID_HOST_PTR: pProperties != NULL && pProperties->pHost != NULL && (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) == 0

  urMemRetain:
    about: Adds a reference to the buffer or image.
    id: 65
    params:
      - ur_mem_handle_t hMem | retain

  urMemRelease:
    about: Drops a reference to the buffer or image.
    id: 66
    only_releases: true
    params:
      - ur_mem_handle_t hMem | release

  urMemBufferPartition:
    about: Makes a buffer that is a view of part of another.
    id: 67
    params:
      - ur_mem_handle_t hBuffer
      - ur_mem_flags_t flags
      - ur_buffer_create_type_t bufferCreateType
      - const ur_buffer_region_t *pRegion
      - ur_mem_handle_t *phMem | out alloc
    refuses:
      - INVALID_BUFFER_SIZE: pRegion->size == 0

  urMemGetNativeHandle:
    about: Gives the driver's own object for the buffer or image.
    id: 68
    params:
      - ur_mem_handle_t hMem
      - ur_device_handle_t hDevice | optional
      - ur_native_handle_t *phNativeMem | out

  urMemBufferCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a buffer.
    id: 115
    params:
      - ur_native_handle_t hNativeMem
      - ur_context_handle_t hContext
      - const ur_mem_native_properties_t *pProperties | optional
      - ur_mem_handle_t *phMem | out alloc

  urMemImageCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as an image.
    id: 116
    params:
      - ur_native_handle_t hNativeMem
      - ur_context_handle_t hContext
      - const ur_image_format_t *pImageFormat
      - const ur_image_desc_t *pImageDesc
      - const ur_mem_native_properties_t *pProperties | optional
      - ur_mem_handle_t *phMem | out alloc

  urMemGetInfo:
    about: Answers a query about a buffer or an image.
    id: 70
    params:
      - ur_mem_handle_t hMemory
      - ur_mem_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urMemImageGetInfo:
    about: Answers a query about an image's format or shape.
    id: 71
    params:
      - ur_mem_handle_t hMemory
      - ur_image_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional
