# Command buffers: work recorded once and enqueued many times.

handles:
  ur_exp_command_buffer_handle_t: INVALID_COMMAND_BUFFER_EXP
  ur_exp_command_buffer_command_handle_t: INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP

aliases:
  ur_exp_command_buffer_sync_point_t: uint32_t

enums:
  ur_exp_command_buffer_info_t:
    REFERENCE_COUNT: [0, uint32_t]
    DESCRIPTOR: [1, ur_exp_command_buffer_desc_t]

  ur_exp_command_buffer_command_info_t:
    REFERENCE_COUNT: [0, uint32_t]

flags:
  ur_device_command_buffer_update_capability_flag_t:
    KERNEL_ARGUMENTS: 0
    LOCAL_WORK_SIZE: 1
    GLOBAL_WORK_SIZE: 2
    GLOBAL_WORK_OFFSET: 3
    KERNEL_HANDLE: 4
    EVENTS: 5

structs:
  ur_exp_command_buffer_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_bool_t isUpdatable
    - ur_bool_t isInOrder
    - ur_bool_t enableProfiling

  ur_exp_command_buffer_update_memobj_arg_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - uint32_t argIndex
    - const ur_kernel_arg_mem_obj_properties_t *pProperties | optional
    - ur_mem_handle_t hNewMemObjArg | optional

  ur_exp_command_buffer_update_pointer_arg_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - uint32_t argIndex
    - const ur_kernel_arg_pointer_properties_t *pProperties | optional
    - const void *pNewPointerArg | optional

  ur_exp_command_buffer_update_value_arg_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - uint32_t argIndex
    - size_t argSize
    - const ur_kernel_arg_value_properties_t *pProperties | optional
    - const void *pNewValueArg | optional

  ur_exp_command_buffer_update_kernel_launch_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_exp_command_buffer_command_handle_t hCommand
    - ur_kernel_handle_t hNewKernel | optional
    - uint32_t numNewMemObjArgs
    - uint32_t numNewPointerArgs
    - uint32_t numNewValueArgs
    - uint32_t newWorkDim
    - const ur_exp_command_buffer_update_memobj_arg_desc_t *pNewMemObjArgList | optional count(numNewMemObjArgs)
    - const ur_exp_command_buffer_update_pointer_arg_desc_t *pNewPointerArgList | optional count(numNewPointerArgs)
    - const ur_exp_command_buffer_update_value_arg_desc_t *pNewValueArgList | optional count(numNewValueArgs)
    - size_t *pNewGlobalWorkOffset | optional count(newWorkDim)
    - size_t *pNewGlobalWorkSize | optional count(newWorkDim)
    - size_t *pNewLocalWorkSize | optional count(newWorkDim)

callbacks:
  ur_exp_command_buffer_native_command_function_t:
    returns: void
    params:
      - void *pUserData | inout

functions:
  urCommandBufferCreateExp:
    about: Starts an empty command buffer for one device.
    id: 113
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_exp_command_buffer_desc_t *pCommandBufferDesc
      - ur_exp_command_buffer_handle_t *phCommandBuffer | out alloc

  urCommandBufferRetainExp:
    about: Adds a reference to the command buffer.
    id: 121
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer | retain

  urCommandBufferReleaseExp:
    about: Drops a reference to the command buffer.
    id: 122
    only_releases: true
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer | release

  urCommandBufferFinalizeExp:
    about: Ends recording, after which the command buffer can be enqueued.
    id: 123
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer

  urCommandBufferAppendKernelLaunchExp:
    about: Records a launch, with the kernel's present arguments.
    id: 125
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_kernel_handle_t hKernel
      - uint32_t workDim
      - const size_t *pGlobalWorkOffset | optional
      - const size_t *pGlobalWorkSize
      - const size_t *pLocalWorkSize | optional
      - uint32_t numKernelAlternatives
      - ur_kernel_handle_t *phKernelAlternatives | optional count(numKernelAlternatives)
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_VALUE: phKernelAlternatives == NULL && numKernelAlternatives > 0
      - INVALID_VALUE: phKernelAlternatives != NULL && numKernelAlternatives == 0
      - INVALID_WORK_DIMENSION: workDim < 1 || workDim > 3
      - INVALID_VALUE: phKernelAlternatives[i] == hKernel
        each: numKernelAlternatives

  urCommandBufferAppendUSMMemcpyExp:
    about: Records a copy between pointers.
    id: 231
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - void *pDst | bounds(0, size)
      - const void *pSrc | bounds(0, size)
      - size_t size
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_SIZE: size == 0

  urCommandBufferAppendUSMFillExp:
    about: Records a fill of USM.
    id: 232
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - void *pMemory | bounds(0, size)
      - const void *pPattern
      - size_t patternSize
      - size_t size
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_SIZE: patternSize == 0 || size == 0
      - INVALID_SIZE: patternSize > size
      - INVALID_SIZE: size % patternSize != 0

  urCommandBufferAppendMemBufferCopyExp:
    about: Records a copy between buffers.
    id: 233
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hSrcMem | bounds(srcOffset, size)
      - ur_mem_handle_t hDstMem | bounds(dstOffset, size)
      - size_t srcOffset
      - size_t dstOffset
      - size_t size
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc

  urCommandBufferAppendMemBufferWriteExp:
    about: Records a copy from the host into a buffer.
    id: 234
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - size_t offset
      - size_t size
      - const void *pSrc | bounds(0, size)
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc

  urCommandBufferAppendMemBufferReadExp:
    about: Records a copy from a buffer to the host.
    id: 235
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - size_t offset
      - size_t size
      - void *pDst | bounds(0, size)
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc

  urCommandBufferAppendMemBufferCopyRectExp:
    about: Records a copy of a box between buffers.
    id: 236
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hSrcMem | bounds(srcOrigin, region, srcRowPitch, srcSlicePitch)
      - ur_mem_handle_t hDstMem | bounds(dstOrigin, region, dstRowPitch, dstSlicePitch)
      - ur_rect_offset_t srcOrigin
      - ur_rect_offset_t dstOrigin
      - ur_rect_region_t region
      - size_t srcRowPitch
      - size_t srcSlicePitch
      - size_t dstRowPitch
      - size_t dstSlicePitch
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_SIZE: srcRowPitch != 0 && srcRowPitch < region.width
      - INVALID_SIZE: dstRowPitch != 0 && dstRowPitch < region.width
      - INVALID_SIZE: "srcSlicePitch != 0 && srcSlicePitch < region.height * (srcRowPitch != 0 ? srcRowPitch : region.width)"
      - INVALID_SIZE: "dstSlicePitch != 0 && dstSlicePitch < region.height * (dstRowPitch != 0 ? dstRowPitch : region.width)"

  urCommandBufferAppendMemBufferWriteRectExp:
    about: Records a copy of a box from the host into a buffer.
    id: 237
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hBuffer | bounds(bufferOffset, region, bufferRowPitch, bufferSlicePitch)
      - ur_rect_offset_t bufferOffset
      - ur_rect_offset_t hostOffset
      - ur_rect_region_t region
      - size_t bufferRowPitch
      - size_t bufferSlicePitch
      - size_t hostRowPitch
      - size_t hostSlicePitch
      - void *pSrc
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_SIZE: bufferRowPitch != 0 && bufferRowPitch < region.width
      - INVALID_SIZE: hostRowPitch != 0 && hostRowPitch < region.width
      - INVALID_SIZE: "bufferSlicePitch != 0 && bufferSlicePitch < region.height * (bufferRowPitch != 0 ? bufferRowPitch : region.width)"
      - INVALID_SIZE: "hostSlicePitch != 0 && hostSlicePitch < region.height * (hostRowPitch != 0 ? hostRowPitch : region.width)"

  urCommandBufferAppendMemBufferReadRectExp:
    about: Records a copy of a box from a buffer to the host.
    id: 238
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hBuffer | bounds(bufferOffset, region, bufferRowPitch, bufferSlicePitch)
      - ur_rect_offset_t bufferOffset
      - ur_rect_offset_t hostOffset
      - ur_rect_region_t region
      - size_t bufferRowPitch
      - size_t bufferSlicePitch
      - size_t hostRowPitch
      - size_t hostSlicePitch
      - void *pDst
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_SIZE: bufferRowPitch != 0 && bufferRowPitch < region.width
      - INVALID_SIZE: hostRowPitch != 0 && hostRowPitch < region.width
      - INVALID_SIZE: "bufferSlicePitch != 0 && bufferSlicePitch < region.height * (bufferRowPitch != 0 ? bufferRowPitch : region.width)"
      - INVALID_SIZE: "hostSlicePitch != 0 && hostSlicePitch < region.height * (hostRowPitch != 0 ? hostRowPitch : region.width)"

  urCommandBufferAppendMemBufferFillExp:
    about: Records a fill of a buffer.
    id: 239
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_mem_handle_t hBuffer | bounds(offset, size)
      - const void *pPattern
      - size_t patternSize
      - size_t offset
      - size_t size
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_SIZE: patternSize == 0
      - INVALID_SIZE: size % patternSize != 0

  urCommandBufferAppendUSMPrefetchExp:
    about: Records a prefetch.
    id: 240
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - const void *pMemory | lenient(size == 0) bounds(0, size)
      - size_t size
      - ur_usm_migration_flags_t flags
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc

  urCommandBufferAppendUSMAdviseExp:
    about: Records advice about a range of USM.
    id: 241
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - const void *pMemory | lenient(size == 0) bounds(0, size)
      - size_t size
      - ur_usm_advice_flags_t advice
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc

  urCommandBufferAppendNativeCommandExp:
    about: Records what a callback adds through the driver's own API.
    id: 263
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_exp_command_buffer_native_command_function_t pfnNativeCommand
      - void *pData | optional
      - ur_exp_command_buffer_handle_t hChildCommandBuffer | optional
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional

  urEnqueueCommandBufferExp:
    about: Enqueues one run of a finalized command buffer.
    id: 242
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urCommandBufferUpdateKernelLaunchExp:
    about: Changes the kernel, arguments or range of recorded launches.
    id: 220
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - uint32_t numKernelUpdates
      - const ur_exp_command_buffer_update_kernel_launch_desc_t *pUpdateKernelLaunch | count(numKernelUpdates)
    refuses:
      - INVALID_SIZE: numKernelUpdates == 0
      - INVALID_NULL_HANDLE: pUpdateKernelLaunch[i].hCommand == NULL
        each: numKernelUpdates
      - INVALID_WORK_DIMENSION: pUpdateKernelLaunch[i].newWorkDim < 1 || pUpdateKernelLaunch[i].newWorkDim > 3
        each: numKernelUpdates

  urCommandBufferUpdateSignalEventExp:
    about: Gives a recorded command a fresh event for its next run.
    id: 243
    params:
      - ur_exp_command_buffer_command_handle_t hCommand
      - ur_event_handle_t *phSignalEvent | out alloc

  urCommandBufferUpdateWaitEventsExp:
    about: Replaces the events that a recorded command waits for.
    id: 244
    params:
      - ur_exp_command_buffer_command_handle_t hCommand
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)

  urCommandBufferGetInfoExp:
    about: Answers a query about the command buffer.
    id: 221
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_exp_command_buffer_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urCommandBufferGetNativeHandleExp:
    about: Gives the driver's own object for the command buffer.
    id: 264
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_native_handle_t *phNativeCommandBuffer | out

  urCommandBufferAppendKernelLaunchWithArgsExp:
    about: Records a launch with these arguments.
    id: 310
    params:
      - ur_exp_command_buffer_handle_t hCommandBuffer
      - ur_kernel_handle_t hKernel
      - uint32_t workDim
      - const size_t *pGlobalWorkOffset | optional
      - const size_t *pGlobalWorkSize
      - const size_t *pLocalWorkSize | optional
      - uint32_t numArgs
      - const ur_exp_kernel_arg_properties_t *pArgs | optional count(numArgs)
      - uint32_t numKernelAlternatives
      - ur_kernel_handle_t *phKernelAlternatives | optional count(numKernelAlternatives)
      - uint32_t numSyncPointsInWaitList
      - const ur_exp_command_buffer_sync_point_t *pSyncPointWaitList | optional count(numSyncPointsInWaitList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_exp_command_buffer_sync_point_t *pSyncPoint | out optional
      - ur_event_handle_t *phEvent | out optional alloc
      - ur_exp_command_buffer_command_handle_t *phCommand | out optional alloc
    refuses:
      - INVALID_NULL_POINTER: pArgs == NULL && numArgs > 0
      - INVALID_VALUE: phKernelAlternatives == NULL && numKernelAlternatives > 0
      - INVALID_VALUE: phKernelAlternatives != NULL && numKernelAlternatives == 0
      - INVALID_WORK_DIMENSION: workDim < 1 || workDim > 3
      - INVALID_VALUE: phKernelAlternatives[i] == hKernel
        each: numKernelAlternatives
