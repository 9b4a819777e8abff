# Events.

handles:
  ur_event_handle_t: INVALID_EVENT

enums:
  ur_command_t:
    KERNEL_LAUNCH: 0
    EVENTS_WAIT: 1
    EVENTS_WAIT_WITH_BARRIER: 2
    MEM_BUFFER_READ: 3
    MEM_BUFFER_WRITE: 4
    MEM_BUFFER_READ_RECT: 5
    MEM_BUFFER_WRITE_RECT: 6
    MEM_BUFFER_COPY: 7
    MEM_BUFFER_COPY_RECT: 8
    MEM_BUFFER_FILL: 9
    MEM_IMAGE_READ: 10
    MEM_IMAGE_WRITE: 11
    MEM_IMAGE_COPY: 12
    MEM_BUFFER_MAP: 14
    MEM_UNMAP: 16
    USM_FILL: 17
    USM_MEMCPY: 18
    USM_PREFETCH: 19
    USM_ADVISE: 20
    USM_FILL_2D: 21
    USM_MEMCPY_2D: 22
    DEVICE_GLOBAL_VARIABLE_WRITE: 23
    DEVICE_GLOBAL_VARIABLE_READ: 24
    READ_HOST_PIPE: 25
    WRITE_HOST_PIPE: 26
    ENQUEUE_COMMAND_BUFFER_EXP: 0x1000
    EXTERNAL_SEMAPHORE_WAIT_EXP: 0x2000
    EXTERNAL_SEMAPHORE_SIGNAL_EXP: 0x2001
    TIMESTAMP_RECORDING_EXP: 0x2002
    ENQUEUE_NATIVE_EXP: 0x2004
    ENQUEUE_USM_DEVICE_ALLOC_EXP: 0x2050
    ENQUEUE_USM_SHARED_ALLOC_EXP: 0x2051
    ENQUEUE_USM_HOST_ALLOC_EXP: 0x2052
    ENQUEUE_USM_FREE_EXP: 0x2053
    ENQUEUE_GRAPH_EXP: 0x2100
    HOST_TASK_EXP: 0x2200

  ur_event_status_t:
    COMPLETE: 0
    RUNNING: 1
    SUBMITTED: 2
    QUEUED: 3
    ERROR: 4

  ur_event_info_t:
    COMMAND_QUEUE: [0, ur_queue_handle_t]
    CONTEXT: [1, ur_context_handle_t]
    COMMAND_TYPE: [2, ur_command_t]
    COMMAND_EXECUTION_STATUS: [3, ur_event_status_t]
    REFERENCE_COUNT: [4, uint32_t]

  ur_profiling_info_t:
    COMMAND_QUEUED: [0, uint64_t, optional]
    COMMAND_SUBMIT: [1, uint64_t, optional]
    COMMAND_START: [2, uint64_t, optional]
    COMMAND_END: [3, uint64_t, optional]
    COMMAND_COMPLETE: [4, uint64_t, optional]

  ur_execution_info_t:
    COMPLETE: 0
    RUNNING: 1
    SUBMITTED: 2
    QUEUED: 3

flags:
  ur_exp_event_flag_t:
    ENABLE_PROFILING: 0
    IPC_EXP: 1

structs:
  ur_event_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

  ur_exp_event_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - ur_exp_event_flags_t flags

callbacks:
  ur_event_callback_t:
    returns: void
    params:
      - ur_event_handle_t hEvent
      - ur_execution_info_t execStatus
      - void *pUserData | inout

functions:
  urEventGetInfo:
    about: Answers a query about the event.
    id: 40
    params:
      - ur_event_handle_t hEvent
      - ur_event_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urEventGetProfilingInfo:
    about: Gives one of a command's times, in nanoseconds.
    id: 41
    params:
      - ur_event_handle_t hEvent
      - ur_profiling_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional
    refuses:
      - INVALID_VALUE: pPropValue && propSize == 0

  urEventWait:
    about: Blocks until all the events are complete.
    id: 42
    params:
      - uint32_t numEvents
      - const ur_event_handle_t *phEventWaitList | count(numEvents)
    refuses:
      - INVALID_VALUE: numEvents == 0

  urEventRetain:
    about: Adds a reference to the event.
    id: 43
    params:
      - ur_event_handle_t hEvent | retain

  urEventRelease:
    about: Drops a reference to the event.
    id: 44
    only_releases: true
    params:
      - ur_event_handle_t hEvent | release

  urEventGetNativeHandle:
    about: Gives the driver's own object for the event.
    id: 45
    params:
      - ur_event_handle_t hEvent
      - ur_native_handle_t *phNativeEvent | out

  urEventCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as an event.
    id: 46
    params:
      - ur_native_handle_t hNativeEvent
      - ur_context_handle_t hContext
      - const ur_event_native_properties_t *pProperties | optional
      - ur_event_handle_t *phEvent | out alloc

  urEventSetCallback:
    about: Adds a callback that runs when the event reaches a status.
    id: 47
    params:
      - ur_event_handle_t hEvent
      - ur_execution_info_t execStatus
      - ur_event_callback_t pfnNotify
      - void *pUserData | inout optional
    refuses:
      - UNSUPPORTED_ENUMERATION: execStatus == UR_EXECUTION_INFO_QUEUED

  urEventCreateExp:
    about: Makes an event that can be signalled again and again.
    id: 322
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_exp_event_desc_t *pEventDesc
      - ur_event_handle_t *phEvent | out alloc
