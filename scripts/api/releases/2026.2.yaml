# Written by scripts/add-release. Slots are in memory order.
names: ["2026.2"]
libsycl: 9
tables:
  Adapter:
    - urAdapterGet
    - urAdapterRelease
    - urAdapterRetain
    - urAdapterGetLastError
    - urAdapterGetInfo
    - urAdapterSetLoggerCallback
    - urAdapterSetLoggerCallbackLevel
  Platform:
    - urPlatformGet
    - urPlatformGetInfo
    - urPlatformGetNativeHandle
    - urPlatformCreateWithNativeHandle
    - urPlatformGetApiVersion
    - urPlatformGetBackendOption
  Context:
    - urContextCreate
    - urContextRetain
    - urContextRelease
    - urContextGetInfo
    - urContextGetNativeHandle
    - urContextCreateWithNativeHandle
    - urContextSetExtendedDeleter
  Event:
    - urEventGetInfo
    - urEventGetProfilingInfo
    - urEventWait
    - urEventRetain
    - urEventRelease
    - urEventGetNativeHandle
    - urEventCreateWithNativeHandle
    - urEventSetCallback
  EventExp:
    - urEventCreateExp
  Program:
    - urProgramCreateWithIL
    - urProgramCreateWithBinary
    - urProgramBuild
    - urProgramCompile
    - urProgramLink
    - urProgramRetain
    - urProgramRelease
    - urProgramGetFunctionPointer
    - urProgramGetGlobalVariablePointer
    - urProgramGetInfo
    - urProgramGetBuildInfo
    - urProgramSetSpecializationConstants
    - urProgramGetNativeHandle
    - urProgramCreateWithNativeHandle
  ProgramExp:
    - urProgramDynamicLinkExp
    - urProgramBuildExp2026
    - urProgramCompileExp2026
    - urProgramLinkExp2026
  Kernel:
    - urKernelCreate
    - urKernelGetInfo
    - urKernelGetGroupInfo
    - urKernelGetSubGroupInfo
    - urKernelRetain
    - urKernelRelease
    - urKernelGetNativeHandle
    - urKernelCreateWithNativeHandle
    - urKernelGetSuggestedLocalWorkSize
    - urKernelGetSuggestedLocalWorkSizeWithArgs
    - urKernelSetExecInfo
    - urKernelSetSpecializationConstants
    - urKernelSuggestMaxCooperativeGroupCount
  Queue:
    - urQueueGetInfo
    - urQueueCreate
    - urQueueRetain
    - urQueueRelease
    - urQueueGetNativeHandle
    - urQueueCreateWithNativeHandle
    - urQueueFinish
    - urQueueFlush
  QueueExp:
    - urQueueBeginGraphCaptureExp
    - urQueueBeginCaptureIntoGraphExp
    - urQueueEndGraphCaptureExp
    - urQueueIsGraphCaptureEnabledExp
    - urQueueGetGraphExp
  Sampler:
    - urSamplerCreate
    - urSamplerRetain
    - urSamplerRelease
    - urSamplerGetInfo
    - urSamplerGetNativeHandle
    - urSamplerCreateWithNativeHandle
  Mem:
    - urMemImageCreate
    - urMemBufferCreate
    - urMemRetain
    - urMemRelease
    - urMemBufferPartition
    - urMemGetNativeHandle
    - urMemBufferCreateWithNativeHandle
    - urMemImageCreateWithNativeHandle
    - urMemGetInfo
    - urMemImageGetInfo
  PhysicalMem:
    - urPhysicalMemCreate
    - urPhysicalMemRetain
    - urPhysicalMemRelease
    - urPhysicalMemGetInfo
  Enqueue:
    - urEnqueueEventsWait
    - urEnqueueEventsWaitWithBarrier
    - urEnqueueMemBufferRead
    - urEnqueueMemBufferWrite
    - urEnqueueMemBufferReadRect
    - urEnqueueMemBufferWriteRect
    - urEnqueueMemBufferCopy
    - urEnqueueMemBufferCopyRect
    - urEnqueueMemBufferFill
    - urEnqueueMemImageRead
    - urEnqueueMemImageWrite
    - urEnqueueMemImageCopy
    - urEnqueueMemBufferMap
    - urEnqueueMemUnmap
    - urEnqueueUSMFill
    - urEnqueueUSMMemcpy
    - urEnqueueUSMPrefetch
    - urEnqueueUSMAdvise
    - urEnqueueUSMFill2D
    - urEnqueueUSMMemcpy2D
    - urEnqueueDeviceGlobalVariableWrite
    - urEnqueueDeviceGlobalVariableRead
    - urEnqueueReadHostPipe
    - urEnqueueWriteHostPipe
    - urEnqueueEventsWaitWithBarrierExt
  EnqueueExp:
    - urEnqueueKernelLaunchWithArgsExp
    - urEnqueueUSMDeviceAllocExp
    - urEnqueueUSMSharedAllocExp
    - urEnqueueUSMHostAllocExp
    - urEnqueueUSMFreeExp
    - urEnqueueTimestampRecordingExp
    - urEnqueueCommandBufferExp
    - urEnqueueHostTaskExp
    - urEnqueueNativeCommandExp
    - urEnqueueGraphExp
  USM:
    - urUSMHostAlloc
    - urUSMDeviceAlloc
    - urUSMSharedAlloc
    - urUSMFree
    - urUSMGetMemAllocInfo
    - urUSMPoolCreate
    - urUSMPoolRetain
    - urUSMPoolRelease
    - urUSMPoolGetInfo
  USMExp:
    - urUSMPoolCreateExp
    - urUSMPoolDestroyExp
    - urUSMPoolGetDefaultDevicePoolExp
    - urUSMPoolGetInfoExp
    - urUSMPoolSetInfoExp
    - urUSMPoolSetDevicePoolExp
    - urUSMPoolGetDevicePoolExp
    - urUSMPoolTrimToExp
    - urUSMPitchedAllocExp
    - urUSMContextMemcpyExp
    - urUSMHostAllocUnregisterExp
    - urUSMHostAllocRegisterExp
    - urUSMImportExp
    - urUSMReleaseExp
  BindlessImagesExp:
    - urBindlessImagesUnsampledImageHandleDestroyExp
    - urBindlessImagesSampledImageHandleDestroyExp
    - urBindlessImagesImageAllocateExp
    - urBindlessImagesImageFreeExp
    - urBindlessImagesUnsampledImageCreateExp
    - urBindlessImagesSampledImageCreateExp
    - urBindlessImagesImageCopyExp2026
    - urBindlessImagesImageGetInfoExp
    - urBindlessImagesGetImageMemoryHandleTypeSupportExp
    - urBindlessImagesGetImageUnsampledHandleSupportExp
    - urBindlessImagesGetImageSampledHandleSupportExp
    - urBindlessImagesMipmapGetLevelExp
    - urBindlessImagesMipmapFreeExp
    - urBindlessImagesImportExternalMemoryExp
    - urBindlessImagesMapExternalArrayExp
    - urBindlessImagesMapExternalLinearMemoryExp
    - urBindlessImagesReleaseExternalMemoryExp
    - urBindlessImagesFreeMappedLinearMemoryExp
    - urBindlessImagesSupportsImportingHandleTypeExp
    - urBindlessImagesImportExternalSemaphoreExp
    - urBindlessImagesReleaseExternalSemaphoreExp
    - urBindlessImagesWaitExternalSemaphoreExp
    - urBindlessImagesSignalExternalSemaphoreExp
  CommandBufferExp:
    - urCommandBufferCreateExp
    - urCommandBufferRetainExp
    - urCommandBufferReleaseExp
    - urCommandBufferFinalizeExp
    - urCommandBufferAppendKernelLaunchExp
    - urCommandBufferAppendKernelLaunchWithArgsExp
    - urCommandBufferAppendUSMMemcpyExp
    - urCommandBufferAppendUSMFillExp
    - urCommandBufferAppendMemBufferCopyExp
    - urCommandBufferAppendMemBufferWriteExp
    - urCommandBufferAppendMemBufferReadExp
    - urCommandBufferAppendMemBufferCopyRectExp
    - urCommandBufferAppendMemBufferWriteRectExp
    - urCommandBufferAppendMemBufferReadRectExp
    - urCommandBufferAppendMemBufferFillExp
    - urCommandBufferAppendUSMPrefetchExp
    - urCommandBufferAppendUSMAdviseExp
    - urCommandBufferAppendNativeCommandExp
    - urCommandBufferUpdateKernelLaunchExp
    - urCommandBufferUpdateSignalEventExp
    - urCommandBufferUpdateWaitEventsExp
    - urCommandBufferGetInfoExp
    - urCommandBufferGetNativeHandleExp
  GraphExp:
    - urGraphCreateExp
    - urGraphInstantiateGraphExp
    - urGraphDestroyExp
    - urGraphExecutableGraphDestroyExp
    - urGraphIsEmptyExp
    - urGraphGetIdExp
    - urGraphSetDestructionCallbackExp
    - urGraphDumpContentsExp
    - urGraphGetNativeHandleExp
    - urGraphExecutableGraphGetNativeHandleExp
  IPCExp:
    - urIPCGetMemHandleExp
    - urIPCPutMemHandleExp
    - urIPCOpenMemHandleExp
    - urIPCCloseMemHandleExp
    - urIPCGetPhysMemHandleExp
    - urIPCPutPhysMemHandleExp
    - urIPCOpenPhysMemHandleExp
    - urIPCClosePhysMemHandleExp
    - urIPCGetEventHandleExp
    - urIPCPutEventHandleExp
    - urIPCOpenEventHandleExp
  MemoryExportExp:
    - urMemoryExportAllocExportableMemoryExp
    - urMemoryExportFreeExportableMemoryExp
    - urMemoryExportExportMemoryHandleExp
  UsmP2PExp:
    - urUsmP2PEnablePeerAccessExp
    - urUsmP2PDisablePeerAccessExp
    - urUsmP2PPeerAccessGetInfoExp
  VirtualMem:
    - urVirtualMemGranularityGetInfo
    - urVirtualMemReserve
    - urVirtualMemFree
    - urVirtualMemMap
    - urVirtualMemUnmap
    - urVirtualMemSetAccess
    - urVirtualMemGetInfo
  Device:
    - urDeviceGet
    - urDeviceGetInfo
    - urDeviceRetain
    - urDeviceRelease
    - urDevicePartition
    - urDeviceSelectBinary
    - urDeviceGetNativeHandle
    - urDeviceCreateWithNativeHandle
    - urDeviceGetGlobalTimestamps
  DeviceExp:
    - urDeviceWaitExp
