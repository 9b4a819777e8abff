# Device memory that other APIs can import.

functions:
  urMemoryExportAllocExportableMemoryExp:
    about: Allocates device memory that can be exported.
    id: 285
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - size_t alignment
      - size_t size
      - ur_exp_external_mem_type_t handleTypeToExport
      - void **ppMem | out alloc
    refuses:
      - UNSUPPORTED_ALIGNMENT: alignment != 0 && ((alignment & (alignment - 1)) != 0)
      - INVALID_USM_SIZE: size == 0

  urMemoryExportFreeExportableMemoryExp:
    about: Frees exportable memory.
    id: 286
    only_releases: true
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - void *pMem | release

  urMemoryExportExportMemoryHandleExp:
    about: Gives the system's handle for exportable memory.
    id: 287
    params:
      - ur_context_handle_t hContext
      - ur_device_handle_t hDevice
      - ur_exp_external_mem_type_t handleTypeToExport
      - void *pMem
      - void *pMemHandleRet | out
