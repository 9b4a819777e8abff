# Adapters, their errors and their logs.

handles:
  ur_adapter_handle_t: INVALID_VALUE

enums:
  ur_backend_t:
    UNKNOWN: 0
    LEVEL_ZERO: 1
    OPENCL: 2
    CUDA: 3
    HIP: 4
    NATIVE_CPU: 5
    OFFLOAD: 256

  ur_adapter_info_t:
    BACKEND: [0, ur_backend_t]
    REFERENCE_COUNT: [1, uint32_t]
    VERSION: [2, uint32_t]

  ur_logger_level_t:
    DEBUG: 0
    INFO: 1
    WARN: 2
    ERROR: 3
    QUIET: 4

callbacks:
  ur_logger_callback_t:
    returns: void
    params:
      - ur_logger_level_t level
      - const char *pLoggerMsg
      - void *pUserData | inout

functions:
  urAdapterGet:
    about: Lists the adapters, with a reference to each one returned.
    id: 178
    loader_takes_part: true
    params:
      - uint32_t NumEntries
      - ur_adapter_handle_t *phAdapters | out optional count(NumEntries) alloc
      - uint32_t *pNumAdapters | out optional
    refuses:
      - INVALID_SIZE: NumEntries == 0 && phAdapters != NULL

  urAdapterRelease:
    about: Drops a reference to the adapter.
    id: 177
    only_releases: true
    params:
      - ur_adapter_handle_t hAdapter | release

  urAdapterRetain:
    about: Adds a reference to the adapter.
    id: 179
    params:
      - ur_adapter_handle_t hAdapter | retain

  urAdapterGetLastError:
    about: Gives the message and the driver's code for the calling thread's last failure.
    id: 180
    loader_takes_part: true
    works_after_fork: true
    params:
      - ur_adapter_handle_t hAdapter
      - const char **ppMessage | out
      - int32_t *pError | out

  urAdapterGetInfo:
    about: Answers a query about the adapter.
    id: 181
    loader_takes_part: true
    works_after_fork: true
    params:
      - ur_adapter_handle_t hAdapter
      - ur_adapter_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urAdapterSetLoggerCallback:
    about: Sends the adapter's log, from a level up, to a callback.
    id: 266
    params:
      - ur_adapter_handle_t hAdapter
      - ur_logger_callback_t pfnLoggerCallback
      - void *pUserData | inout optional
      - ur_logger_level_t level

  urAdapterSetLoggerCallbackLevel:
    about: Changes the lowest level that the log callback receives.
    id: 267
    params:
      - ur_adapter_handle_t hAdapter
      - ur_logger_level_t level
