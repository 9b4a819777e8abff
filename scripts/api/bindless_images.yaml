# Bindless images, and memory and semaphores shared with graphics APIs.

handles:
  ur_exp_external_mem_handle_t: INVALID_VALUE
  ur_exp_external_semaphore_handle_t: INVALID_VALUE

aliases:
  ur_exp_image_native_handle_t: uintptr_t
  ur_exp_image_mem_native_handle_t: uintptr_t

enums:
  ur_exp_sampler_cubemap_filter_mode_t:
    DISJOINTED: 0
    SEAMLESS: 1

  ur_exp_external_mem_type_t:
    OPAQUE_FD: 0
    WIN32_NT: 1
    WIN32_NT_DX12_RESOURCE: 2
    DMA_BUF: 3
    WIN32_NT_DX11_RESOURCE: 4

  ur_exp_external_semaphore_type_t:
    OPAQUE_FD: 0
    WIN32_NT: 1
    WIN32_NT_DX12_FENCE: 2
    TIMELINE_FD: 3
    TIMELINE_WIN32_NT: 4
    WIN32_NT_DX11_FENCE: 5

  ur_exp_image_mem_type_t:
    USM_POINTER: 0
    OPAQUE_HANDLE: 1

  ur_exp_image_copy_input_types_t:
    MEM_TO_IMAGE: 0
    IMAGE_TO_MEM: 1
    MEM_TO_MEM: 2
    IMAGE_TO_IMAGE: 3

flags:
  ur_exp_image_copy_flag_t:
    HOST_TO_DEVICE: 0
    DEVICE_TO_HOST: 1
    DEVICE_TO_DEVICE: 2
    HOST_TO_HOST: 3

structs:
  ur_exp_file_descriptor_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - int fd

  ur_exp_win32_handle_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - void *handle

  ur_exp_sampler_mip_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - float minMipmapLevelClamp
    - float maxMipmapLevelClamp
    - float maxAnisotropy
    - ur_sampler_filter_mode_t mipFilterMode

  ur_exp_sampler_addr_modes_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_sampler_addressing_mode_t addrModes[3]

  ur_exp_sampler_cubemap_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_sampler_cubemap_filter_mode_t cubemapFilterMode

  ur_exp_external_mem_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional

  ur_exp_external_semaphore_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional

  ur_exp_image_copy_region_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_rect_offset_t srcOffset
    - ur_rect_offset_t dstOffset
    - ur_rect_region_t copyExtent

  ur_exp_win32_name_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - const void *name

functions:
  urBindlessImagesUnsampledImageHandleDestroyExp:
    about: Destroys the handle of an image without a sampler.
    id: 133
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_native_handle_t hImage | release

  urBindlessImagesSampledImageHandleDestroyExp:
    about: Destroys the handle of an image with a sampler.
    id: 134
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_native_handle_t hImage | release

  urBindlessImagesImageAllocateExp:
    about: Allocates opaque memory for an image.
    id: 135
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_image_format_t *pImageFormat
      - const ur_image_desc_t *pImageDesc
      - ur_exp_image_mem_native_handle_t *phImageMem | out alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP

  urBindlessImagesImageFreeExp:
    about: Frees an image's opaque memory.
    id: 136
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_mem_native_handle_t hImageMem | release

  urBindlessImagesUnsampledImageCreateExp:
    about: Makes a handle through which kernels read and write an image.
    id: 137
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_mem_native_handle_t hImageMem
      - const ur_image_format_t *pImageFormat
      - const ur_image_desc_t *pImageDesc
      - ur_exp_image_native_handle_t *phImage | out alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP

  urBindlessImagesSampledImageCreateExp:
    about: Makes a handle through which kernels sample an image.
    id: 138
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_mem_native_handle_t hImageMem
      - const ur_image_format_t *pImageFormat
      - const ur_image_desc_t *pImageDesc
      - const ur_sampler_desc_t *pSamplerDesc
      - ur_exp_image_native_handle_t *phImage | out alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP

  urBindlessImagesImageCopyExp:
    about: Enqueues a copy to, from or between images.
    id: 139
    params:
      - ur_queue_handle_t hQueue
      - const void *pSrc
      - void *pDst
      - const ur_image_desc_t *pSrcImageDesc
      - const ur_image_desc_t *pDstImageDesc
      - const ur_image_format_t *pSrcImageFormat
      - const ur_image_format_t *pDstImageFormat
      - ur_exp_image_copy_region_t *pCopyRegion
      - ur_exp_image_copy_flags_t imageCopyFlags
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pSrcImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pDstImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP

  urBindlessImagesImageGetInfoExp:
    about: Answers a query about an image's memory.
    id: 140
    params:
      - ur_context_handle_t hContext
      - ur_exp_image_mem_native_handle_t hImageMem
      - ur_image_info_t propName
      - void *pPropValue | out optional
      - size_t *pPropSizeRet | out optional
    refuses:
      - INVALID_NULL_POINTER: pPropValue == NULL && pPropSizeRet == NULL

  urBindlessImagesGetImageMemoryHandleTypeSupportExp:
    about: Says whether such an image can lie in this kind of memory.
    id: 270
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_image_desc_t *pImageDesc
      - const ur_image_format_t *pImageFormat
      - ur_exp_image_mem_type_t imageMemHandleType
      - ur_bool_t *pSupportedRet | out

  urBindlessImagesGetImageUnsampledHandleSupportExp:
    about: Says whether such an image can be used without a sampler.
    id: 268
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_image_desc_t *pImageDesc
      - const ur_image_format_t *pImageFormat
      - ur_exp_image_mem_type_t imageMemHandleType
      - ur_bool_t *pSupportedRet | out

  urBindlessImagesGetImageSampledHandleSupportExp:
    about: Says whether such an image can be sampled.
    id: 269
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_image_desc_t *pImageDesc
      - const ur_image_format_t *pImageFormat
      - ur_exp_image_mem_type_t imageMemHandleType
      - ur_bool_t *pSupportedRet | out

  urBindlessImagesMipmapGetLevelExp:
    about: Gives the memory of one mipmap level.
    id: 141
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_mem_native_handle_t hImageMem
      - uint32_t mipmapLevel
      - ur_exp_image_mem_native_handle_t *phImageMem | out

  urBindlessImagesMipmapFreeExp:
    about: Frees a mipmap's memory.
    id: 142
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_image_mem_native_handle_t hMem | release

  urBindlessImagesImportExternalMemoryExp:
    about: Imports memory that another API exported.
    id: 226
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - size_t size
      - ur_exp_external_mem_type_t memHandleType
      - ur_exp_external_mem_desc_t *pExternalMemDesc
      - ur_exp_external_mem_handle_t *phExternalMem | out alloc

  urBindlessImagesMapExternalArrayExp:
    about: Views imported memory as an image.
    id: 144
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_image_format_t *pImageFormat
      - const ur_image_desc_t *pImageDesc
      - ur_exp_external_mem_handle_t hExternalMem
      - ur_exp_image_mem_native_handle_t *phImageMem | out alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP

  urBindlessImagesMapExternalLinearMemoryExp:
    about: Views part of imported memory through a device pointer.
    id: 245
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - uint64_t offset
      - uint64_t size
      - ur_exp_external_mem_handle_t hExternalMem
      - void **ppRetMem | out alloc

  urBindlessImagesReleaseExternalMemoryExp:
    about: Lets go of imported memory.
    id: 230
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_external_mem_handle_t hExternalMem | release

  urBindlessImagesFreeMappedLinearMemoryExp:
    about: Ends a pointer's view of imported memory.
    id: 271
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - void *pMem | release

  urBindlessImagesSupportsImportingHandleTypeExp:
    about: Says whether the device imports this kind of memory handle.
    id: 288
    params:
      - ur_device_handle_t hDevice
      - ur_exp_external_mem_type_t memHandleType
      - ur_bool_t *pSupportedRet | out

  urBindlessImagesImportExternalSemaphoreExp:
    about: Imports a semaphore that another API exported.
    id: 227
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_external_semaphore_type_t semHandleType
      - ur_exp_external_semaphore_desc_t *pExternalSemaphoreDesc
      - ur_exp_external_semaphore_handle_t *phExternalSemaphore | out alloc

  urBindlessImagesReleaseExternalSemaphoreExp:
    about: Lets go of an imported semaphore.
    id: 147
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_external_semaphore_handle_t hExternalSemaphore | release

  urBindlessImagesWaitExternalSemaphoreExp:
    about: Enqueues a wait for an imported semaphore.
    id: 148
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_external_semaphore_handle_t hSemaphore
      - bool hasWaitValue
      - uint64_t waitValue
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urBindlessImagesSignalExternalSemaphoreExp:
    about: Enqueues a signal of an imported semaphore.
    id: 149
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_external_semaphore_handle_t hSemaphore
      - bool hasSignalValue
      - uint64_t signalValue
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urBindlessImagesImageCopyExp2026:
    about: Enqueues a copy to, from or between images, which says what each side is.
    params:
      - ur_queue_handle_t hQueue
      - const void *pSrc
      - void *pDst
      - const ur_image_desc_t *pSrcImageDesc
      - const ur_image_desc_t *pDstImageDesc
      - const ur_image_format_t *pSrcImageFormat
      - const ur_image_format_t *pDstImageFormat
      - ur_exp_image_copy_region_t *pCopyRegion
      - ur_exp_image_copy_flags_t imageCopyFlags
      - ur_exp_image_copy_input_types_t imageCopyInputTypes
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pSrcImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP
      - INVALID_IMAGE_FORMAT_DESCRIPTOR: (uint32_t)pDstImageDesc->type > UR_MEM_TYPE_IMAGE_GATHER_EXP
