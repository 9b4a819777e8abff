# Launches, barriers and the other commands.

enums:
  ur_kernel_launch_property_id_t:
    IGNORE: 0
    COOPERATIVE: 1
    CLUSTER_DIMENSION: 2
    WORK_GROUP_MEMORY: 3
    OPPORTUNISTIC_QUEUE_SERIALIZE: 4

  ur_exp_kernel_arg_type_t:
    VALUE: 0
    POINTER: 1
    MEM_OBJ: 2
    LOCAL: 3
    SAMPLER: 4

flags:
  ur_exp_enqueue_ext_flag_t:
    LOW_POWER_EVENTS_SUPPORT: 11

  ur_exp_enqueue_native_command_flag_t:
    TBD: 0

  ur_kernel_launch_flag_t:
    COOPERATIVE: 0
    OPPORTUNISTIC_QUEUE_SERIALIZE: 1

  ur_exp_host_task_flag_t:
    TBD: 0

unions:
  ur_kernel_launch_property_value_t:
    - uint32_t clusterDim[3] | when(CLUSTER_DIMENSION)
    - int cooperative | when(COOPERATIVE)
    - size_t workgroup_mem_size | when(WORK_GROUP_MEMORY)
    - int opportunistic_queue_serialize | when(OPPORTUNISTIC_QUEUE_SERIALIZE)

  ur_exp_kernel_arg_value_t:
    - const void *value | when(VALUE)
    - const void *pointer | when(POINTER)
    - ur_exp_kernel_arg_mem_obj_tuple_t memObjTuple | when(MEM_OBJ)
    - ur_sampler_handle_t sampler | when(SAMPLER)

structs:
  ur_kernel_launch_property_t:
    - ur_kernel_launch_property_id_t id
    - ur_kernel_launch_property_value_t value | tagged_by(id)

  ur_exp_enqueue_ext_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_enqueue_ext_flags_t flags

  ur_exp_enqueue_native_command_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_enqueue_native_command_flags_t flags

  ur_kernel_launch_ext_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_kernel_launch_flags_t flags

  ur_kernel_launch_cluster_property_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - uint32_t clusterDim[3]

  ur_kernel_launch_workgroup_property_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - size_t workgroup_mem_size

  ur_exp_kernel_arg_mem_obj_tuple_t:
    - ur_mem_handle_t hMem
    - ur_mem_flags_t flags

  ur_exp_kernel_arg_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_kernel_arg_type_t type
    - uint32_t index
    - size_t size
    - ur_exp_kernel_arg_value_t value | tagged_by(type)

  ur_exp_host_task_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_exp_host_task_flags_t flags

callbacks:
  ur_exp_enqueue_native_command_function_t:
    returns: void
    params:
      - ur_queue_handle_t hQueue
      - void *pUserData | inout

  ur_exp_host_task_function_t:
    returns: void
    params:
      - void *pfnHostTask

functions:
  urEnqueueKernelLaunch:
    about: Enqueues a kernel with its present arguments. A null local size lets the adapter choose.
    id: 17
    params:
      - ur_queue_handle_t hQueue
      - ur_kernel_handle_t hKernel
      - uint32_t workDim
      - const size_t *pGlobalWorkOffset | optional
      - const size_t *pGlobalWorkSize
      - const size_t *pLocalWorkSize | optional
      - uint32_t numPropsInLaunchPropList
      - const ur_kernel_launch_property_t *launchPropList | optional count(numPropsInLaunchPropList)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_NULL_POINTER: launchPropList == NULL && numPropsInLaunchPropList > 0
      - INVALID_WORK_DIMENSION: workDim < 1 || workDim > 3

  urEnqueueEventsWait:
    about: Enqueues a marker for the wait list, or for all earlier commands if that is empty.
    id: 18
    params:
      - ur_queue_handle_t hQueue
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueEventsWaitWithBarrier:
    about: Enqueues a marker that all later commands of the queue wait for.
    id: 19
    params:
      - ur_queue_handle_t hQueue
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueDeviceGlobalVariableWrite:
    about: Enqueues a copy from the host into a program's global variable.
    id: 38
    params:
      - ur_queue_handle_t hQueue
      - ur_program_handle_t hProgram
      - const char *name
      - bool blockingWrite
      - size_t count
      - size_t offset
      - const void *pSrc | bounds(0, count)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueDeviceGlobalVariableRead:
    about: Enqueues a copy from a program's global variable to the host.
    id: 39
    params:
      - ur_queue_handle_t hQueue
      - ur_program_handle_t hProgram
      - const char *name
      - bool blockingRead
      - size_t count
      - size_t offset
      - void *pDst | bounds(0, count)
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueReadHostPipe:
    about: Enqueues a read from a program's pipe.
    id: 69
    params:
      - ur_queue_handle_t hQueue
      - ur_program_handle_t hProgram
      - const char *pipe_symbol
      - bool blocking
      - void *pDst
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueWriteHostPipe:
    about: Enqueues a write to a program's pipe.
    id: 117
    params:
      - ur_queue_handle_t hQueue
      - ur_program_handle_t hProgram
      - const char *pipe_symbol
      - bool blocking
      - void *pSrc
      - size_t size
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueTimestampRecordingExp:
    about: Enqueues a marker that has times even on a queue without profiling.
    id: 223
    params:
      - ur_queue_handle_t hQueue
      - bool blocking
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | inout alloc

  urEnqueueEventsWaitWithBarrierExt:
    about: Enqueues a barrier, with properties.
    id: 246
    params:
      - ur_queue_handle_t hQueue
      - const ur_exp_enqueue_ext_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urEnqueueNativeCommandExp:
    about: Enqueues what a callback submits through the driver's own API.
    id: 228
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_enqueue_native_command_function_t pfnNativeEnqueue
      - void *data | optional
      - uint32_t numMemsInMemList
      - const ur_mem_handle_t *phMemList | optional count(numMemsInMemList)
      - const ur_exp_enqueue_native_command_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_NULL_POINTER: phMemList == NULL && numMemsInMemList > 0

  urEnqueueKernelLaunch2026:
    about: Enqueues a kernel with its present arguments, and a chain of properties.
    params:
      - ur_queue_handle_t hQueue
      - ur_kernel_handle_t hKernel
      - uint32_t workDim
      - const size_t *pGlobalWorkOffset | optional
      - const size_t *pGlobalWorkSize
      - const size_t *pLocalWorkSize | optional
      - const ur_kernel_launch_ext_properties_t *launchPropList | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_WORK_DIMENSION: workDim < 1 || workDim > 3

  urEnqueueKernelLaunchWithArgsExp:
    about: Enqueues a kernel with these arguments. A null local size lets the adapter choose.
    id: 295
    params:
      - ur_queue_handle_t hQueue
      - ur_kernel_handle_t hKernel
      - uint32_t workDim
      - const size_t *pGlobalWorkOffset | optional
      - const size_t *pGlobalWorkSize
      - const size_t *pLocalWorkSize | optional
      - uint32_t numArgs
      - const ur_exp_kernel_arg_properties_t *pArgs | optional count(numArgs)
      - const ur_kernel_launch_ext_properties_t *launchPropList | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
    refuses:
      - INVALID_NULL_POINTER: pArgs == NULL && numArgs > 0
      - INVALID_WORK_DIMENSION: workDim < 1 || workDim > 3

  urEnqueueHostTaskExp:
    about: Enqueues a call of a function on the host.
    id: 309
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_host_task_function_t pfnHostTask
      - void *data | optional
      - const ur_exp_host_task_properties_t *pProperties | optional
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc
