// Device queries. Core answers from the device's facts and its own abilities; the backend gets the
// rest.
#include "adapters/backend/dynamic_link.h"
#include "adapters/backend/native.h"
#include "adapters/backend/partition.h"
#include "adapters/backend/peer.h"
#include "adapters/backend/virtual_memory.h"
#include "adapters/core/base/platform.h"
#include "adapters/core/bindless/external_memory.h"
#include "adapters/core/bindless/shape.h"
#include "adapters/core/code/grid.h"
#include "adapters/core/memory/memory.h"
#include "adapters/core/memory/pinning.h"
#include "adapters/core/memory/sharing.h"
#include "util/numbers.h"
#include "util/untimed_launch.h"

#include <yoke/extensions.h>

// The switches and limits of features that no adapter offers.
static bool is_absent_feature(ur_device_info_t query) {
    switch (query) {
    case UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES:
    case UR_DEVICE_INFO_BUILD_ON_SUBDEVICE:
    case UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS:
    case UR_DEVICE_INFO_MEM_CHANNEL_SUPPORT:
    case UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT:
    case UR_DEVICE_INFO_LOW_POWER_EVENTS_SUPPORT_EXP:
        return true;
    default:
        return false;
    }
}

// Memory in a context's cache is free to whoever asks for it. A driver may pack blocks more tightly
// than the facts say.
static ur_result_t reply_free_memory(ur_device_handle_t device, const struct reply *reply) {
    uint64_t available;
    uint64_t total;
    TRY(device_ask_bytes(device, UR_DEVICE_INFO_GLOBAL_MEM_FREE, &available));
    TRY(device_ask_bytes(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE, &total));
    return reply_number(reply, size_min(available + memory_freed_bytes(device), total));
}

static ur_result_t reply_components(ur_device_handle_t device, const struct reply *reply) {
    struct text components = {0};
    for (uint32_t i = 0; i < device->platform->facts->device_count; i++) {
        ur_device_handle_t each = &device->platform->devices[i];
        if (each->composite == device) {
            text_append(&components, (const void *)&each, sizeof each);
        }
    }
    return reply_gathered(reply, &components);
}

// The reason for a "no" stays as the thread's last error.
static ur_result_t reply_source_support(ur_device_handle_t device, const struct reply *reply) {
    struct text identity = {0};
    ur_bool_t supported =
        backend_compiler_identity(device->facts.device, &identity) == UR_RESULT_SUCCESS;
    text_deinit(&identity);
    return reply_bytes(reply, &supported, sizeof supported);
}

ur_result_t core_device_get_info(ur_device_handle_t device, ur_device_info_t query,
                                 const struct reply *reply) {
    const struct device_facts *facts = &device->facts;
    if (is_absent_feature(query)) {
        return reply_number(reply, 0);
    }
    switch ((uint32_t)query) {
    case UR_DEVICE_INFO_TYPE:
        return reply_number(reply, facts->type);
    case UR_DEVICE_INFO_NAME:
        return reply_string(reply, facts->name);
    case UR_DEVICE_INFO_PLATFORM:
        return reply_pointer(reply, device->platform);
    case UR_DEVICE_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&device->object));
    case UR_DEVICE_INFO_IPC_MEMORY_SUPPORT_EXP:
        return reply_number(reply, device_shares(device, SHARES_BLOCKS));
    case UR_DEVICE_INFO_IPC_PHYSICAL_MEMORY_SUPPORT_EXP:
        return reply_number(reply, device_shares(device, SHARES_PHYSICAL_MEMORY));
    case UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP:
        return reply_number(reply, device_shares(device, SHARES_WITH_OTHER_APIS));
    case UR_DEVICE_INFO_PARENT_DEVICE:
        return reply_pointer(reply, device->parent);
    case UR_DEVICE_INFO_COMPOSITE_DEVICE:
        return device->composite ? reply_pointer(reply, device->composite)
                                 : device_ask(facts, query, reply);
    case UR_DEVICE_INFO_COMPONENT_DEVICES:
        return device->is_composite ? reply_components(device, reply)
                                    : device_ask(facts, query, reply);
    case UR_DEVICE_INFO_SUPPORTED_PARTITIONS:
    case UR_DEVICE_INFO_PARTITION_TYPE:
    case UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES:
    case UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN:
        return backend_partition_query(facts->device, query, reply);
    case UR_DEVICE_INFO_BUILT_IN_KERNELS:
        return reply_string(reply, "");
    case UR_DEVICE_INFO_PROFILE:
        return reply_string(reply, "FULL_PROFILE");

    case UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS:
        return reply_number(reply, COUNT_OF(facts->max_group_sizes));
    case UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES:
        return reply_bytes(reply, facts->max_group_sizes, sizeof facts->max_group_sizes);
    case UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
        return reply_number(reply, facts->max_group_size);
    case UR_DEVICE_INFO_MAX_WORK_GROUPS_3D:
        return reply_bytes(reply, facts->max_group_counts, sizeof facts->max_group_counts);
    case UR_DEVICE_INFO_MAX_WORK_GROUPS:
        return reply_number(reply, grid_volume(facts->max_group_counts));
    // Both types have 64 bits in every kernel language.
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG_LONG:
        return device_ask(facts, UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG, reply);
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG_LONG:
        return device_ask(facts, UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG, reply);
    case UR_DEVICE_INFO_IS_INTEGRATED_GPU:
        return facts->type == UR_DEVICE_TYPE_GPU
                   ? device_ask(facts, UR_DEVICE_INFO_HOST_UNIFIED_MEMORY, reply)
                   : reply_number(reply, false);
    case UR_DEVICE_INFO_LOCAL_MEM_SIZE:
        return reply_number(reply, facts->local_memory_size);
    case UR_DEVICE_INFO_MAX_PARAMETER_SIZE:
        return reply_number(reply, size_min(facts->max_parameter_bytes, ARGUMENT_BYTES_LIMIT));
    case UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES:
        return reply_number(reply, facts->launch_capabilities);
    case UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS:
        return reply_number(reply, facts->takes_spirv);
    case UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT:
        return reply_number(reply, facts->has_global_variables);
    case UR_DEVICE_INFO_DYNAMIC_LINK_SUPPORT_EXP:
        return reply_number(reply, backend_has_dynamic_linking);
    case DEVICE_INFO_TAKES_UNTIMED_LAUNCHES:
        return reply_bytes(reply, &(ur_bool_t){true}, sizeof(ur_bool_t));
    case YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT:
        return reply_source_support(device, reply);

    case UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
        return reply_number(reply, facts->max_allocation_size);
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
        return reply_free_memory(device, reply);
    case UR_DEVICE_INFO_USM_HOST_SUPPORT:
        return reply_number(reply, facts->host_usm);
    case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
        return reply_number(reply, facts->device_usm);
    case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
        return reply_number(reply, facts->shared_usm);
    case UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT:
        return reply_number(reply, facts->cross_device_usm);
    case UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT:
        return reply_number(reply, facts->system_usm);
    case UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP:
        return reply_number(reply, pinning_can_register(facts));
    case UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP:
        return reply_number(reply, backend_has_peer_access);
    case UR_DEVICE_INFO_EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP:
        return reply_number(reply, external_memory_is_supported(device));
    case UR_DEVICE_INFO_EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP:
        return reply_number(reply, backend_imports_semaphores(facts->device));
    case UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT:
        return reply_number(reply, backend_has_virtual_memory(facts->device));

    case UR_DEVICE_INFO_QUEUE_PROPERTIES:
    case UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES:
        return reply_number(reply, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                       UR_QUEUE_FLAG_PROFILING_ENABLE |
                                       UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE | facts->queue_flags);
    case UR_DEVICE_INFO_EXECUTION_CAPABILITIES:
        return reply_number(reply, UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL);
    case UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP:
        return reply_number(reply, backend_has_native_handles);
    case UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES:
        return reply_number(reply, 1);
    case UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP:
        return reply_number(reply,
                            UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS |
                                UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE |
                                UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE |
                                UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET |
                                UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE |
                                UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS);
    case UR_DEVICE_INFO_COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP:
        return reply_number(reply, backend_has_graphs());
    case UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP:
    case UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP:
    case UR_DEVICE_INFO_GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP:
    case UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP:
    case UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP:
    case UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP:
    case UR_DEVICE_INFO_ENQUEUE_HOST_TASK_SUPPORT_EXP:
    case UR_DEVICE_INFO_REUSABLE_EVENTS_SUPPORT_EXP:
    case UR_DEVICE_INFO_IPC_EVENT_SUPPORT_EXP:
    case UR_DEVICE_INFO_PER_EVENT_PROFILING_SUPPORT_EXP:
    case UR_DEVICE_INFO_DEVICE_WAIT_SUPPORT_EXP:
    case UR_DEVICE_INFO_USM_POOL_SUPPORT:
    case UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP:
        return reply_number(reply, true);
    default:
        return bindless_device_query(device, query, reply);
    }
}
