# Commands that move, fill, map and allocate memory.

flags:
  ur_map_flag_t:
    READ: 0
    WRITE: 1
    WRITE_INVALIDATE_REGION: 2

  ur_usm_migration_flag_t:
    DEFAULT: 0

  ur_exp_async_usm_alloc_flag_t:
    TBD: 0

structs:
  ur_exp_async_usm_alloc_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_async_usm_alloc_flags_t flags

functions:
  urEnqueueMemBufferRead:
    id: 20
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - bool blockingRead
      - size_t offset
      - size_t size
      - void *pDst
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueMemBufferWrite:
    id: 21
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - bool blockingWrite
      - size_t offset
      - size_t size
      - const void *pSrc
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueMemBufferReadRect:
    id: 22
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(bufferOrigin, region)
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
    id: 23
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBuffer | bounds(bufferOrigin, region)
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
    id: 25
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hBufferSrc | bounds(srcOrigin, region)
      - ur_mem_handle_t hBufferDst | bounds(dstOrigin, region)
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
      - INVALID_SIZE: (patternSize & (patternSize - 1)) != 0
        strict: true
      - INVALID_SIZE: size % patternSize != 0
      - INVALID_SIZE: offset % patternSize != 0

  urEnqueueMemImageRead:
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
    id: 31
    params:
      - ur_queue_handle_t hQueue
      - ur_mem_handle_t hMem
      - void *pMappedPtr
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueUSMFill:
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
    id: 151
    params:
      - ur_queue_handle_t hQueue
      - void *pMem | bounds(0, pitch * height)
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
    id: 152
    params:
      - ur_queue_handle_t hQueue
      - bool blocking
      - void *pDst | bounds(0, dstPitch * height)
      - size_t dstPitch
      - const void *pSrc | bounds(0, srcPitch * height)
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
    id: 250
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - const size_t size
      - const ur_exp_async_usm_alloc_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - void **ppMem | out
      - ur_event_handle_t *phEvent | out optional

  urEnqueueUSMSharedAllocExp:
    id: 251
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - const size_t size
      - const ur_exp_async_usm_alloc_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - void **ppMem | out
      - ur_event_handle_t *phEvent | out optional

  urEnqueueUSMHostAllocExp:
    id: 252
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - const size_t size
      - const ur_exp_async_usm_alloc_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - void **ppMem | out
      - ur_event_handle_t *phEvent | out optional

  urEnqueueUSMFreeExp:
    id: 253
    params:
      - ur_queue_handle_t hQueue
      - ur_usm_pool_handle_t pPool | optional
      - void *pMem
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional
