# Memory and events that processes share.

functions:
  urIPCGetMemHandleExp:
    about: Gives bytes by which another process can open an allocation.
    id: 289
    params:
      - ur_context_handle_t hContext
      - void *pMem
      - void **ppIPCMemHandleData | out optional
      - size_t *pIPCMemHandleDataSizeRet | out optional

  urIPCPutMemHandleExp:
    about: Frees the bytes that were given for an allocation.
    id: 290
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - void *pIPCMemHandleData

  urIPCOpenMemHandleExp:
    about: Opens an allocation of another process's.
    id: 291
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - void *pIPCMemHandleData
      - size_t ipcMemHandleDataSize
      - void **ppMem | out

  urIPCCloseMemHandleExp:
    about: Closes an allocation that was opened from another process.
    id: 292
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - void *pMem

  urIPCGetPhysMemHandleExp:
    about: Gives bytes by which another process can open physical memory.
    id: 316
    params:
      - ur_context_handle_t hContext
      - ur_physical_mem_handle_t hPhysMem
      - void **ppIPCPhysMemHandleData | out
      - size_t *pIPCPhysMemHandleDataSizeRet | out

  urIPCPutPhysMemHandleExp:
    about: Frees the bytes that were given for physical memory.
    id: 317
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - const void *pIPCPhysMemHandleData

  urIPCOpenPhysMemHandleExp:
    about: Opens physical memory of another process's.
    id: 318
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - const void *pIPCPhysMemHandleData
      - size_t ipcPhysMemHandleDataSize
      - ur_physical_mem_handle_t *phPhysMem | out alloc

  urIPCClosePhysMemHandleExp:
    about: Closes physical memory that was opened from another process.
    id: 319
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_physical_mem_handle_t hPhysMem

  urIPCGetEventHandleExp:
    about: Gives bytes by which another process can open an event.
    id: 323
    params:
      - ur_event_handle_t hEvent
      - void **ppIPCEventHandleData | out
      - size_t *pIPCEventHandleDataSizeRet | out

  urIPCPutEventHandleExp:
    about: Frees the bytes that were given for an event.
    id: 324
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - void *pIPCEventHandleData

  urIPCOpenEventHandleExp:
    about: Opens an event of another process's.
    id: 325
    params:
      - ur_context_handle_t hContext
      - const void *pIPCEventHandleData
      - size_t ipcEventHandleDataSize
      - ur_event_handle_t *phEvent | out alloc
