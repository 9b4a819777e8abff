# Commands that move, fill, map and allocate memory.

flags:
  ur_map_flag_t:
    READ: 0
    WRITE: 1
    WRITE_INVALIDATE_REGION: 2

  ur_usm_migration_flag_t:
    DEFAULT: 0
    HOST_TO_DEVICE: 0
    DEVICE_TO_HOST: 1

  ur_exp_async_usm_alloc_flag_t:
    TBD: 0

structs:
  ur_exp_async_usm_alloc_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_async_usm_alloc_flags_t flags

functions:
  urEnqueueMemBufferRead:
    about: Enqueues a copy from a buffer to the host.
    id: 20
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - bool blockingRead
      - size_t offset
      - size_t size
      - void *pDst | bounds(0, size)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueMemBufferWrite:
    about: Enqueues a copy from the host into a buffer.
    id: 21
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - bool blockingWrite
      - size_t offset
      - size_t size
      - const void *pSrc | bounds(0, size)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueMemBufferReadRect:
    about: Enqueues a copy of a box from a buffer to the host. A pitch of 0 means packed.
    id: 22
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(bufferOrigin, region, bufferRowPitch, bufferSlicePitch)
      - bool blockingRead
      - ur_rect_offset_t bufferOrigin
      - ur_rect_offset_t hostOrigin
      - ur_rect_region_t region
      - size_t bufferRowPitch
      - size_t bufferSlicePitch
      - size_t hostRowPitch
      - size_t hostSlicePitch
      - void *pDst
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: region.width == 0 || region.height == 0 || region.depth == 0
      - INVALID_SIZE: bufferRowPitch != 0 && bufferRowPitch < region.width
      - INVALID_SIZE: hostRowPitch != 0 && hostRowPitch < region.width
      - INVALID_SIZE: "bufferSlicePitch != 0 && bufferSlicePitch < region.height * (bufferRowPitch != 0 ? bufferRowPitch : region.width)"
      - INVALID_SIZE: "bufferSlicePitch != 0 && bufferSlicePitch % (bufferRowPitch != 0 ? bufferRowPitch : region.width) != 0"
      - INVALID_SIZE: "hostSlicePitch != 0 && hostSlicePitch < region.height * (hostRowPitch != 0 ? hostRowPitch : region.width)"
      - INVALID_SIZE: "hostSlicePitch != 0 && hostSlicePitch % (hostRowPitch != 0 ? hostRowPitch : region.width) != 0"

  urEnqueueMemBufferWriteRect:
    about: Enqueues a copy of a box from the host into a buffer. A pitch of 0 means packed.
    id: 23
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(bufferOrigin, region, bufferRowPitch, bufferSlicePitch)
      - bool blockingWrite
      - ur_rect_offset_t bufferOrigin
      - ur_rect_offset_t hostOrigin
      - ur_rect_region_t region
      - size_t bufferRowPitch
      - size_t bufferSlicePitch
      - size_t hostRowPitch
      - size_t hostSlicePitch
      - void *pSrc
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: region.width == 0 || region.height == 0 || region.depth == 0
      - INVALID_SIZE: bufferRowPitch != 0 && bufferRowPitch < region.width
      - INVALID_SIZE: hostRowPitch != 0 && hostRowPitch < region.width
      - INVALID_SIZE: "bufferSlicePitch != 0 && bufferSlicePitch < region.height * (bufferRowPitch != 0 ? bufferRowPitch : region.width)"
      - INVALID_SIZE: "bufferSlicePitch != 0 && bufferSlicePitch % (bufferRowPitch != 0 ? bufferRowPitch : region.width) != 0"
      - INVALID_SIZE: "hostSlicePitch != 0 && hostSlicePitch < region.height * (hostRowPitch != 0 ? hostRowPitch : region.width)"
      - INVALID_SIZE: "hostSlicePitch != 0 && hostSlicePitch % (hostRowPitch != 0 ? hostRowPitch : region.width) != 0"

  urEnqueueMemBufferCopy:
    about: Enqueues a copy between buffers.
    id: 24
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBufferSrc | bounds(srcOffset, size)
      - ur_mem_handle_t hBufferDst | bounds(dstOffset, size)
      - size_t srcOffset
      - size_t dstOffset
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueMemBufferCopyRect:
    about: Enqueues a copy of a box between buffers. A pitch of 0 means packed.
    id: 25
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBufferSrc | bounds(srcOrigin, region, srcRowPitch, srcSlicePitch)
      - ur_mem_handle_t hBufferDst | bounds(dstOrigin, region, dstRowPitch, dstSlicePitch)
      - ur_rect_offset_t srcOrigin
      - ur_rect_offset_t dstOrigin
      - ur_rect_region_t region
      - size_t srcRowPitch
      - size_t srcSlicePitch
      - size_t dstRowPitch
      - size_t dstSlicePitch
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: region.width == 0 || region.height == 0 || region.depth == 0
      - INVALID_SIZE: srcRowPitch != 0 && srcRowPitch < region.width
      - INVALID_SIZE: dstRowPitch != 0 && dstRowPitch < region.width
      - INVALID_SIZE: "srcSlicePitch != 0 && srcSlicePitch < region.height * (srcRowPitch != 0 ? srcRowPitch : region.width)"
      - INVALID_SIZE: "srcSlicePitch != 0 && srcSlicePitch % (srcRowPitch != 0 ? srcRowPitch : region.width) != 0"
      - INVALID_SIZE: "dstSlicePitch != 0 && dstSlicePitch < region.height * (dstRowPitch != 0 ? dstRowPitch : region.width)"
      - INVALID_SIZE: "dstSlicePitch != 0 && dstSlicePitch % (dstRowPitch != 0 ? dstRowPitch : region.width) != 0"

  urEnqueueMemBufferFill:
    about: Enqueues a fill of a buffer with a repeated pattern.
    id: 26
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - const void *pPattern
      - size_t patternSize
      - size_t offset
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: patternSize == 0 || size == 0
      - INVALID_SIZE: patternSize > size
      - INVALID_SIZE: size % patternSize != 0
      - INVALID_SIZE: offset % patternSize != 0

  urEnqueueMemImageRead:
    about: Enqueues a copy from an image to the host.
    id: 27
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hImage | bounds(origin, region)
      - bool blockingRead
      - ur_rect_offset_t origin
      - ur_rect_region_t region
      - size_t rowPitch
      - size_t slicePitch
      - void *pDst
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: region.width == 0 || region.height == 0 || region.depth == 0

  urEnqueueMemImageWrite:
    about: Enqueues a copy from the host into an image.
    id: 28
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hImage | bounds(origin, region)
      - bool blockingWrite
      - ur_rect_offset_t origin
      - ur_rect_region_t region
      - size_t rowPitch
      - size_t slicePitch
      - void *pSrc
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: region.width == 0 || region.height == 0 || region.depth == 0

  urEnqueueMemImageCopy:
    about: Enqueues a copy between images.
    id: 29
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hImageSrc | bounds(srcOrigin, region)
      - ur_mem_handle_t hImageDst | bounds(dstOrigin, region)
      - ur_rect_offset_t srcOrigin
      - ur_rect_offset_t dstOrigin
      - ur_rect_region_t region
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: region.width == 0 || region.height == 0 || region.depth == 0

  urEnqueueMemBufferMap:
    about: Enqueues the mapping of part of a buffer into the host's memory.
    id: 30
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - bool blockingMap
      - ur_map_flags_t mapFlags
      - size_t offset
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
      - void **ppRetMap | out

  urEnqueueMemUnmap:
    about: Enqueues the end of a mapping.
    id: 31
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hMem
      - void *pMappedPtr
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueUSMFill:
    about: Enqueues a fill of USM with a repeated pattern.
    id: 32
    params:
      - ur_queue_handle_t hQueue
      - void *pMem | bounds(0, size)
      - size_t patternSize
      - const void *pPattern
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: patternSize == 0 || size == 0
      - INVALID_SIZE: patternSize > size
      - INVALID_SIZE: size % patternSize != 0

  urEnqueueUSMMemcpy:
    about: Enqueues a copy between USM or ordinary host pointers.
    id: 33
    params:
      - ur_queue_handle_t hQueue
      - bool blocking
      - void *pDst | bounds(0, size)
      - const void *pSrc | bounds(0, size)
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: size == 0

  urEnqueueUSMPrefetch:
    about: Enqueues a hint to move shared memory to the queue's device.
    id: 34
    params:
      - ur_queue_handle_t hQueue
      - const void *pMem | bounds(0, size) lenient(size == 0)
      - size_t size
      - ur_usm_migration_flags_t flags
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: size == 0
        strict: true

  urEnqueueUSMAdvise:
    about: Enqueues a hint about how shared memory will be used.
    id: 35
    params:
      - ur_queue_handle_t hQueue
      - const void *pMem | bounds(0, size) lenient(size == 0)
      - size_t size
      - ur_usm_advice_flags_t advice
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: size == 0
        strict: true

  urEnqueueUSMFill2D:
    about: Enqueues a fill of rows that lie a pitch apart.
    id: 151
    params:
      - ur_queue_handle_t hQueue
      - void *pMem | bounds(pitch, width, height)
      - size_t pitch
      - size_t patternSize
      - const void *pPattern
      - size_t width
      - size_t height
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: pitch == 0
      - INVALID_SIZE: pitch < width
      - INVALID_SIZE: patternSize == 0
      - INVALID_SIZE: patternSize > width * height
      - INVALID_SIZE: patternSize != 0 && ((patternSize & (patternSize - 1)) != 0)
        strict: true
      - INVALID_SIZE: width == 0
      - INVALID_SIZE: height == 0
      - INVALID_SIZE: width * height % patternSize != 0

  urEnqueueUSMMemcpy2D:
    about: Enqueues a copy of rows that lie a pitch apart.
    id: 152
    params:
      - ur_queue_handle_t hQueue
      - bool blocking
      - void *pDst | bounds(dstPitch, width, height)
      - size_t dstPitch
      - const void *pSrc | bounds(srcPitch, width, height)
      - size_t srcPitch
      - size_t width
      - size_t height
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_SIZE: srcPitch == 0
      - INVALID_SIZE: dstPitch == 0
      - INVALID_SIZE: srcPitch < width
      - INVALID_SIZE: dstPitch < width
      - INVALID_SIZE: height == 0

  urEnqueueUSMDeviceAllocExp:
    about: Allocates device memory in the queue's order.
    id: 250
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - const size_t size
      - const ur_exp_async_usm_alloc_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - void **ppMem | out alloc(DEVICE, size)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueUSMSharedAllocExp:
    about: Allocates shared memory in the queue's order.
    id: 251
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - const size_t size
      - const ur_exp_async_usm_alloc_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - void **ppMem | out alloc(SHARED, size)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueUSMHostAllocExp:
    about: Allocates host memory in the queue's order.
    id: 252
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - const size_t size
      - const ur_exp_async_usm_alloc_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - void **ppMem | out alloc(HOST, size)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueUSMFreeExp:
    about: Frees memory in the queue's order.
    id: 253
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - void *pMem | release
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
