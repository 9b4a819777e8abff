# Programs.

handles:
  ur_program_handle_t: INVALID_PROGRAM

enums:
  ur_program_metadata_type_t:
    UINT32: 0
    UINT64: 1
    BYTE_ARRAY: 2
    STRING: 3

  ur_program_info_t:
    REFERENCE_COUNT: [0, uint32_t]
    CONTEXT: [1, ur_context_handle_t]
    NUM_DEVICES: [2, uint32_t]
    DEVICES: [3, "ur_device_handle_t[]"]
    IL: [4, "char[]"]
    BINARY_SIZES: [5, "size_t[]"]
    BINARIES: [6, "unsigned char *[]"]
    NUM_KERNELS: [7, size_t, optional]
    KERNEL_NAMES: [8, "char[]", optional]

  ur_program_build_status_t:
    NONE: 0
    ERROR: 1
    SUCCESS: 2
    IN_PROGRESS: 3

  ur_program_binary_type_t:
    NONE: 0
    COMPILED_OBJECT: 1
    LIBRARY: 2
    EXECUTABLE: 3

  ur_program_build_info_t:
    STATUS: [0, ur_program_build_status_t]
    OPTIONS: [1, "char[]"]
    LOG: [2, "char[]"]
    BINARY_TYPE: [3, ur_program_binary_type_t]

flags:
  ur_exp_program_flag_t:
    ALLOW_UNRESOLVED_SYMBOLS: 0

unions:
  ur_program_metadata_value_t:
    - uint32_t data32 | when(UINT32)
    - uint64_t data64 | when(UINT64)
    - char *pString | when(STRING)
    - void *pData | when(BYTE_ARRAY)

structs:
  ur_program_metadata_t:
    - const char *pName
    - ur_program_metadata_type_t type
    - size_t size
    - ur_program_metadata_value_t value | tagged_by(type)

  ur_program_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - uint32_t count
    - const ur_program_metadata_t *pMetadatas | optional count(count)

  ur_specialization_constant_info_t:
    - uint32_t id
    - size_t size
    - const void *pValue

  ur_program_native_properties_t:
    - ur_structure_type_t stype
    - void *pNext | inout optional
    - bool isNativeHandleOwned

functions:
  urProgramCreateWithIL:
    about: Makes a program from an intermediate language, such as SPIR-V.
    id: 78
    params:
      - ur_context_handle_t hContext
      - const void *pIL
      - size_t length
      - const ur_program_properties_t *pProperties | optional
      - ur_program_handle_t *phProgram | out alloc
    refuses:
      - INVALID_NULL_POINTER: pProperties != NULL && pProperties->count > 0 && pProperties->pMetadatas == NULL
      - INVALID_SIZE: pProperties != NULL && pProperties->pMetadatas != NULL && pProperties->count == 0
      - INVALID_SIZE: length == 0

  urProgramCreateWithBinary:
    about: Makes a program from one binary for each device.
    id: 79
    params:
      - ur_context_handle_t hContext
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - size_t *pLengths | count(numDevices)
      - const uint8_t **ppBinaries | count(numDevices)
      - const ur_program_properties_t *pProperties | optional
      - ur_program_handle_t *phProgram | out alloc
    refuses:
      - INVALID_NULL_POINTER: pProperties != NULL && pProperties->count > 0 && pProperties->pMetadatas == NULL
      - INVALID_SIZE: pProperties != NULL && pProperties->pMetadatas != NULL && pProperties->count == 0
      - INVALID_SIZE: numDevices == 0
      - INVALID_VALUE: ppBinaries[i] == NULL
        each: numDevices

  urProgramBuild:
    about: Compiles and links a program for all of its devices.
    id: 80
    params:
      - ur_context_handle_t hContext
      - ur_program_handle_t hProgram
      - const char *pOptions | optional

  urProgramCompile:
    about: Compiles a program for all of its devices, without linking it.
    id: 81
    params:
      - ur_context_handle_t hContext
      - ur_program_handle_t hProgram
      - const char *pOptions | optional

  urProgramLink:
    about: Links compiled programs into a new one.
    id: 82
    params:
      - ur_context_handle_t hContext
      - uint32_t count
      - const ur_program_handle_t *phPrograms | count(count)
      - const char *pOptions | optional
      - ur_program_handle_t *phProgram | out alloc cleared
    refuses:
      - INVALID_SIZE: count == 0

  urProgramRetain:
    about: Adds a reference to the program.
    id: 83
    params:
      - ur_program_handle_t hProgram | retain

  urProgramRelease:
    about: Drops a reference to the program.
    id: 84
    only_releases: true
    params:
      - ur_program_handle_t hProgram | release

  urProgramGetFunctionPointer:
    about: Gives the device's address of a function.
    id: 85
    params:
      - ur_device_handle_t hDevice
      - ur_program_handle_t hProgram
      - const char *pFunctionName
      - void **ppFunctionPointer | out

  urProgramGetGlobalVariablePointer:
    about: Gives the device's address and the size of a global variable.
    id: 216
    params:
      - ur_device_handle_t hDevice
      - ur_program_handle_t hProgram
      - const char *pGlobalVariableName
      - size_t *pGlobalVariableSizeRet | out optional
      - void **ppGlobalVariablePointerRet | out

  urProgramGetInfo:
    about: Answers a query about the program.
    id: 86
    params:
      - ur_program_handle_t hProgram
      - ur_program_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional

  urProgramGetBuildInfo:
    about: Answers a query about the build for one device, such as its log.
    id: 87
    params:
      - ur_program_handle_t hProgram
      - ur_device_handle_t hDevice
      - ur_program_build_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName)
      - size_t *pPropSizeRet | out optional

  urProgramSetSpecializationConstants:
    about: Sets specialization constants for the next build.
    id: 88
    params:
      - ur_program_handle_t hProgram
      - uint32_t count
      - const ur_specialization_constant_info_t *pSpecConstants | count(count)
    refuses:
      - INVALID_SIZE: count == 0
      - INVALID_VALUE: pSpecConstants[i].pValue == NULL
        each: count

  urProgramGetNativeHandle:
    about: Gives the driver's own object for the program.
    id: 89
    params:
      - ur_program_handle_t hProgram
      - ur_native_handle_t *phNativeProgram | out

  urProgramCreateWithNativeHandle:
    about: Wraps one of the driver's own objects as a program.
    id: 90
    params:
      - ur_native_handle_t hNativeProgram
      - ur_context_handle_t hContext
      - const ur_program_native_properties_t *pProperties | optional
      - ur_program_handle_t *phProgram | out alloc

  urKernelSetSpecializationConstants:
    about: Sets specialization constants for one kernel.
    id: 60
    params:
      - ur_kernel_handle_t hKernel
      - uint32_t count
      - const ur_specialization_constant_info_t *pSpecConstants
    refuses:
      - INVALID_SIZE: count == 0
      - INVALID_VALUE: pSpecConstants[i].pValue == NULL
        each: count

  urProgramBuildExp:
    about: Compiles and links a program for some devices.
    id: 197
    params:
      - ur_program_handle_t hProgram
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - const char *pOptions | optional

  urProgramCompileExp:
    about: Compiles a program for some devices, without linking it.
    id: 198
    params:
      - ur_program_handle_t hProgram
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - const char *pOptions | optional

  urProgramLinkExp:
    about: Links compiled programs into a new one, for some devices.
    id: 199
    params:
      - ur_context_handle_t hContext
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - uint32_t count
      - const ur_program_handle_t *phPrograms | count(count)
      - const char *pOptions | optional
      - ur_program_handle_t *phProgram | out alloc cleared
    refuses:
      - INVALID_SIZE: count == 0

  urProgramBuildExp2026:
    about: Compiles and links a program for some devices, with flags.
    params:
      - ur_program_handle_t hProgram
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - ur_exp_program_flags_t flags
      - const char *pOptions | optional

  urProgramCompileExp2026:
    about: Compiles a program for some devices, with flags, without linking it.
    params:
      - ur_program_handle_t hProgram
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - ur_exp_program_flags_t flags
      - const char *pOptions | optional

  urProgramLinkExp2026:
    about: Links compiled programs into a new one, for some devices, with flags.
    params:
      - ur_context_handle_t hContext
      - uint32_t numDevices
      - ur_device_handle_t *phDevices | count(numDevices)
      - ur_exp_program_flags_t flags
      - uint32_t count
      - const ur_program_handle_t *phPrograms | count(count)
      - const char *pOptions | optional
      - ur_program_handle_t *phProgram | out alloc cleared
    refuses:
      - INVALID_SIZE: count == 0

  urProgramDynamicLinkExp:
    about: Resolves built programs' symbols against each other.
    id: 294
    params:
      - ur_context_handle_t hContext
      - uint32_t count
      - const ur_program_handle_t *phPrograms | count(count)
    refuses:
      - INVALID_SIZE: count == 0
