# Kernels.

handles:
  ur_kernel_handle_t: INVALID_KERNEL

enums:
  ur_kernel_info_t:
    FUNCTION_NAME: [0, "char[]"]
    NUM_ARGS: [1, uint32_t]
    REFERENCE_COUNT: [2, uint32_t]
    CONTEXT: [3, ur_context_handle_t]
    PROGRAM: [4, ur_program_handle_t]
    ATTRIBUTES: [5, "char[]"]
    NUM_REGS: [6, uint32_t, optional]
    SPILL_MEM_SIZE: [7, "uint32_t[]", optional]

  ur_kernel_group_info_t:
    GLOBAL_WORK_SIZE: [0, "size_t[3]", optional]
    WORK_GROUP_SIZE: [1, size_t]
    COMPILE_WORK_GROUP_SIZE: [2, "size_t[3]"]
    LOCAL_MEM_SIZE: [3, size_t]
    PREFERRED_WORK_GROUP_SIZE_MULTIPLE: [4, size_t]
    PRIVATE_MEM_SIZE: [5, size_t]
    COMPILE_MAX_WORK_GROUP_SIZE: [6, "size_t[3]", optional]
    COMPILE_MAX_LINEAR_WORK_GROUP_SIZE: [7, size_t, optional]

  ur_kernel_sub_group_info_t:
    MAX_SUB_GROUP_SIZE: [0, uint32_t]
    MAX_NUM_SUB_GROUPS: [1, uint32_t]
    COMPILE_NUM_SUB_GROUPS: [2, uint32_t]
    SUB_GROUP_SIZE_INTEL: [3, uint32_t]

  ur_kernel_cache_config_t:
    DEFAULT: 0
    LARGE_SLM: 1
    LARGE_DATA: 2

  ur_kernel_exec_info_t:
    USM_INDIRECT_ACCESS: [0, ur_bool_t]
    USM_PTRS: [1, "void *[]"]
    CACHE_CONFIG: [2, ur_kernel_cache_config_t]

structs:
  ur_kernel_arg_value_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional

  ur_kernel_arg_local_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional

  ur_kernel_arg_pointer_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional

  ur_kernel_exec_info_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional

  ur_kernel_arg_sampler_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional

  ur_kernel_arg_mem_obj_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_mem_flags_t memoryAccess

  ur_kernel_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urKernelCreate:
    about: Makes a kernel from a built program, by name.
    id: 48
    params:
      - ur_program_handle_t hProgram
      - const char *pKernelName
      - ur_kernel_handle_t *phKernel | out alloc

  urKernelSetArgValue:
    about: Sets an argument to a copy of some bytes.
    id: 49
    params:
      - ur_kernel_handle_t hKernel
      - uint32_t argIndex
      - size_t argSize
      - const ur_kernel_arg_value_properties_t *pProperties | optional
      - const void *pArgValue

  urKernelSetArgLocal:
    about: Sets an argument to so many bytes of each group's local memory.
    id: 50
    params:
      - ur_kernel_handle_t hKernel
      - uint32_t argIndex
      - size_t argSize
      - const ur_kernel_arg_local_properties_t *pProperties | optional

  urKernelGetInfo:
    about: Answers a query about the kernel.
    id: 51
    params:
      - ur_kernel_handle_t hKernel
      - ur_kernel_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urKernelGetGroupInfo:
    about: Answers a query about the kernel's work-groups on a device.
    id: 52
    params:
      - ur_kernel_handle_t hKernel
      - ur_device_handle_t hDevice
      - ur_kernel_group_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional

  urKernelGetSubGroupInfo:
    about: Answers a query about the kernel's sub-groups on a device.
    id: 53
    params:
      - ur_kernel_handle_t hKernel
      - ur_device_handle_t hDevice
      - ur_kernel_sub_group_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional

  urKernelRetain:
    about: Adds a reference to the kernel.
    id: 54
    params:
      - ur_kernel_handle_t hKernel | retain

  urKernelRelease:
    about: Drops a reference to the kernel.
    id: 55
    only_releases: true
    params:
      - ur_kernel_handle_t hKernel | release

  urKernelSetArgPointer:
    about: "Sets an argument to a USM pointer: pArgValue is the pointer, not its address."
    id: 56
    params:
      - ur_kernel_handle_t hKernel
      - uint32_t argIndex
      - const ur_kernel_arg_pointer_properties_t *pProperties | optional
      - const void *pArgValue | optional

  urKernelSetExecInfo:
    about: Tells the adapter how the kernel uses memory.
    id: 57
    params:
      - ur_kernel_handle_t hKernel
      - ur_kernel_exec_info_t propName
      - size_t propSize
      - const ur_kernel_exec_info_properties_t *pProperties | optional
      - const void *pPropValue | typed_by(propName)

  urKernelSetArgSampler:
    about: Sets an argument to a sampler.
    id: 58
    params:
      - ur_kernel_handle_t hKernel
      - uint32_t argIndex
      - const ur_kernel_arg_sampler_properties_t *pProperties | optional
      - ur_sampler_handle_t hArgValue

  urKernelSetArgMemObj:
    about: Sets an argument to a buffer or an image.
    id: 59
    params:
      - ur_kernel_handle_t hKernel
      - uint32_t argIndex
      - const ur_kernel_arg_mem_obj_properties_t *pProperties | optional
      - ur_mem_handle_t hArgValue | optional

  urKernelGetNativeHandle:
    about: Gives the driver's own object for the kernel.
    id: 61
    params:
      - ur_kernel_handle_t hKernel
      - ur_native_handle_t *phNativeKernel | out

  urKernelCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a kernel.
    id: 62
    params:
      - ur_native_handle_t hNativeKernel
      - ur_context_handle_t hContext
      - ur_program_handle_t hProgram | optional
      - const ur_kernel_native_properties_t *pProperties | optional
      - ur_kernel_handle_t *phKernel | out alloc

  urKernelGetSuggestedLocalWorkSize:
    about: Suggests a group size for a global size.
    id: 225
    params:
      - ur_kernel_handle_t hKernel
      - ur_queue_handle_t hQueue
      - uint32_t numWorkDim
      - const size_t *pGlobalWorkOffset
      - const size_t *pGlobalWorkSize
      - size_t *pSuggestedLocalWorkSize | out
    refuses:
      - INVALID_WORK_DIMENSION: numWorkDim < 1 || numWorkDim > 3

  urKernelSuggestMaxCooperativeGroupCount:
    about: Gives how many such groups the whole device can run at once.
    id: 272
    params:
      - ur_kernel_handle_t hKernel
      - ur_device_handle_t hDevice
      - uint32_t workDim
      - const size_t *pLocalWorkSize
      - size_t dynamicSharedMemorySize
      - uint32_t *pGroupCountRet | out
    refuses:
      - INVALID_WORK_DIMENSION: workDim < 1 || workDim > 3

  urKernelGetSuggestedLocalWorkSizeWithArgs:
    about: Suggests a group size for a global size and these arguments.
    id: 311
    params:
      - ur_kernel_handle_t hKernel
      - ur_queue_handle_t hQueue
      - uint32_t numWorkDim
      - const size_t *pGlobalWorkOffset
      - const size_t *pGlobalWorkSize
      - uint32_t numArgs
      - const ur_exp_kernel_arg_properties_t *pArgs | optional count(numArgs)
      - size_t *pSuggestedLocalWorkSize | out
    refuses:
      - INVALID_NULL_POINTER: pArgs == NULL && numArgs > 0
      - INVALID_WORK_DIMENSION: numWorkDim < 1 || numWorkDim > 3
