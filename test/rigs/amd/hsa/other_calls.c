// The calls that HIP imports and the mock does not implement. None reads its arguments, so HSA's
// headers are left out.
#include <stdio.h>

#define STATUS_SUCCESS 0
#define STATUS_ERROR 0x1000

#define HARMLESS(name)                                                                             \
    int name(void);                                                                                \
    int name(void) {                                                                               \
        return STATUS_SUCCESS;                                                                     \
    }

#define ABSENT(name)                                                                               \
    int name(void);                                                                                \
    int name(void) {                                                                               \
        fputs("mock HSA: " #name " is not implemented\n", stderr);                                 \
        return STATUS_ERROR;                                                                       \
    }

// Every agent reaches all memory, which never moves.
HARMLESS(hsa_amd_agents_allow_access)
HARMLESS(hsa_amd_coherency_set_type)
HARMLESS(hsa_amd_memory_unlock)
HARMLESS(hsa_amd_svm_attributes_set)
HARMLESS(hsa_memory_deregister)
HARMLESS(hsa_memory_register)
// All work is timed.
HARMLESS(hsa_amd_profiling_async_copy_enable)
HARMLESS(hsa_amd_profiling_set_profiler_enabled)
// These tune or watch hardware.
HARMLESS(hsa_amd_agent_set_async_scratch_limit)
HARMLESS(hsa_amd_enable_logging)
HARMLESS(hsa_amd_queue_cu_set_mask)
HARMLESS(hsa_amd_queue_set_priority)
HARMLESS(hsa_amd_register_system_event_handler)
// Loading does all the work, and the end of the process frees what is left.
HARMLESS(hsa_executable_freeze)
HARMLESS(hsa_shut_down)

ABSENT(hsa_amd_ais_file_read)
ABSENT(hsa_amd_ais_file_write)
ABSENT(hsa_amd_image_create)
ABSENT(hsa_amd_portable_export_dmabuf)
ABSENT(hsa_amd_signal_value_pointer)
ABSENT(hsa_amd_svm_attributes_get)
ABSENT(hsa_amd_vmem_get_access)
ABSENT(hsa_amd_vmem_retain_alloc_handle)
ABSENT(hsa_executable_agent_global_variable_define)
