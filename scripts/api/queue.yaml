# Queues.

handles:
  ur_queue_handle_t: INVALID_QUEUE

enums:
  ur_queue_info_t:
    CONTEXT: [0, ur_context_handle_t]
    DEVICE: [1, ur_device_handle_t]
    DEVICE_DEFAULT: [2, ur_queue_handle_t]
    FLAGS: [3, ur_queue_flags_t]
    REFERENCE_COUNT: [4, uint32_t]
    SIZE: [5, uint32_t]
    EMPTY: [6, ur_bool_t, optional]

flags:
  ur_queue_flag_t:
    OUT_OF_ORDER_EXEC_MODE_ENABLE: 0
    PROFILING_ENABLE: 1
    ON_DEVICE: 2
    ON_DEVICE_DEFAULT: 3
    DISCARD_EVENTS: 4
    PRIORITY_LOW: 5
    PRIORITY_HIGH: 6
    SUBMISSION_BATCHED: 7
    SUBMISSION_IMMEDIATE: 8
    USE_DEFAULT_STREAM: 9
    SYNC_WITH_DEFAULT_STREAM: 10
    LOW_POWER_EVENTS_SUPPORT_EXP: 11

structs:
  ur_queue_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - ur_queue_flags_t flags

  ur_queue_index_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - uint32_t computeIndex

  ur_queue_native_desc_t:
    - ur_structure_type_t stype
    - const void *pNext | optional
    - void *pNativeData | optional

  ur_queue_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urQueueGetInfo:
    about: Answers a query about the queue.
    id: 91
    params:
      - ur_queue_handle_t hQueue
      - ur_queue_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urQueueCreate:
    about: Makes a queue, which is in order unless its flags say otherwise.
    id: 92
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const ur_queue_properties_t *pProperties | optional
      - ur_queue_handle_t *phQueue | out alloc
    refuses:
      - INVALID_QUEUE_PROPERTIES: pProperties != NULL && pProperties->flags & UR_QUEUE_FLAG_PRIORITY_HIGH && pProperties->flags & UR_QUEUE_FLAG_PRIORITY_LOW
      - INVALID_QUEUE_PROPERTIES: pProperties != NULL && pProperties->flags & UR_QUEUE_FLAG_SUBMISSION_BATCHED && pProperties->flags & UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE

  urQueueRetain:
    about: Adds a reference to the queue.
    id: 93
    params:
      - ur_queue_handle_t hQueue | retain

  urQueueRelease:
    about: Drops a reference to the queue.
    id: 94
    only_releases: true
    params:
      - ur_queue_handle_t hQueue | release

  urQueueGetNativeHandle:
    about: Gives the driver's own object for the queue.
    id: 95
    params:
      - ur_queue_handle_t hQueue
      - ur_queue_native_desc_t *pDesc | optional
      - ur_native_handle_t *phNativeQueue | out

  urQueueCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a queue.
    id: 96
    params:
      - ur_native_handle_t hNativeQueue
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice | optional
      - const ur_queue_native_properties_t *pProperties | optional
      - ur_queue_handle_t *phQueue | out alloc

  urQueueFinish:
    about: Blocks until all of the queue's commands are complete.
    id: 97
    params:
      - ur_queue_handle_t hQueue

  urQueueFlush:
    about: Hands all of the queue's commands to the device.
    id: 98
    params:
      - ur_queue_handle_t hQueue
