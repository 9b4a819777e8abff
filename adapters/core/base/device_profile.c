#include "adapters/core/base/device_profile.h"

#include "util/numbers.h"

#include <limits.h>

#define BASIC_ORDERS                                                                               \
    (UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED | UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE |           \
     UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE | UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL)
#define BASIC_SCOPES                                                                               \
    (UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM | UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP |       \
     UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP | UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE)

static ur_result_t reply_vector_width(const struct vector_widths *widths, ur_device_info_t query,
                                      const struct reply *reply) {
    switch (query) {
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
        return reply_number(reply, widths->chars);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
        return reply_number(reply, widths->shorts);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
        return reply_number(reply, widths->ints);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
        return reply_number(reply, widths->longs);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
        return reply_number(reply, widths->halves);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
        return reply_number(reply, widths->floats);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
        return reply_number(reply, widths->doubles);
    default:
        return reply_unsupported(query);
    }
}

static size_t most_sub_groups(const struct device_facts *facts) {
    size_t smallest = facts->max_group_size;
    for (uint32_t i = 0; i < facts->profile->sub_group_size_count; i++) {
        smallest = size_min(smallest, facts->profile->sub_group_sizes[i]);
    }
    return facts->max_group_size / size_max(1, smallest);
}

static ur_result_t reply_from_profile(const struct device_facts *facts, ur_device_info_t query,
                                      const struct reply *reply) {
    const struct device_profile *profile = facts->profile;
    switch (query) {
    case UR_DEVICE_INFO_VENDOR:
        return reply_string(reply, profile->vendor);
    case UR_DEVICE_INFO_VENDOR_ID:
        return reply_number(reply, profile->vendor_id);
    case UR_DEVICE_INFO_VERSION:
        return reply_string(reply, profile->version);
    case UR_DEVICE_INFO_DRIVER_VERSION:
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
        return reply_string(reply, profile->driver_version);
    case UR_DEVICE_INFO_EXTENSIONS:
        return reply_string(reply, profile->extensions);
    case UR_DEVICE_INFO_COMPILER_AVAILABLE:
        return reply_number(reply, profile->has_compiler);
    case UR_DEVICE_INFO_LINKER_AVAILABLE:
        return reply_number(reply, profile->has_linker);

    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
    case UR_DEVICE_INFO_NUM_COMPUTE_UNITS:
        return reply_number(reply, profile->compute_units);
    case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
        return reply_bytes(reply, profile->sub_group_sizes,
                           profile->sub_group_size_count * sizeof(uint32_t));
    case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
        return reply_number(reply, most_sub_groups(facts));
    case UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION:
        return reply_number(reply, profile->timer_nanoseconds);
    case UR_DEVICE_INFO_HALF_FP_CONFIG:
        return reply_number(reply, profile->half_arithmetic);
    case UR_DEVICE_INFO_SINGLE_FP_CONFIG:
        return reply_number(reply, profile->float_arithmetic);
    case UR_DEVICE_INFO_DOUBLE_FP_CONFIG:
        return reply_number(reply, profile->double_arithmetic);

    case UR_DEVICE_INFO_GLOBAL_MEM_SIZE:
        return reply_if_known(reply, query, profile->memory_size);
    case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN:
        return reply_number(reply, CHAR_BIT * facts->allocation_alignment);
    case UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE:
        return reply_number(reply, profile->constant_buffer_size);
    case UR_DEVICE_INFO_MAX_CONSTANT_ARGS:
        return reply_number(reply, profile->constant_arguments);
    case UR_DEVICE_INFO_PRINTF_BUFFER_SIZE:
        return reply_number(reply, profile->printf_buffer_size);
    case UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
        return reply_number(reply, profile->corrects_errors);
    case UR_DEVICE_INFO_HOST_UNIFIED_MEMORY:
        return reply_number(reply, profile->shares_host_memory);
    case UR_DEVICE_INFO_LOCAL_MEM_TYPE:
        return reply_number(reply, profile->emulates_local_memory ? UR_DEVICE_LOCAL_MEM_TYPE_GLOBAL
                                                                  : UR_DEVICE_LOCAL_MEM_TYPE_LOCAL);

    case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
        return reply_number(reply, profile->has_sequential_consistency
                                       ? BASIC_ORDERS | UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST
                                       : BASIC_ORDERS);
    case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
        return reply_number(reply, profile->has_system_scope
                                       ? BASIC_SCOPES | UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM
                                       : BASIC_SCOPES);
    case UR_DEVICE_INFO_ATOMIC_64:
        return reply_number(reply, profile->has_64_bit_atomics);
    case UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
        return reply_number(reply, profile->has_independent_sub_groups);
    case UR_DEVICE_INFO_ASYNC_BARRIER:
        return reply_number(reply, profile->has_async_barrier);
    case UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE:
        return reply_number(reply, profile->has_bfloat16);
    case UR_DEVICE_INFO_USE_NATIVE_ASSERT:
        return reply_number(reply, profile->has_native_assert);

    // What holds for a device unless its backend says otherwise.
    case UR_DEVICE_INFO_IL_VERSION:
        return reply_string(reply, "");
    case UR_DEVICE_INFO_ADDRESS_BITS:
        return reply_number(reply, CHAR_BIT * sizeof(void *));
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
        return reply_number(reply, UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE);
    case UR_DEVICE_INFO_ESIMD_SUPPORT:
    case UR_DEVICE_INFO_CLOCK_SUB_GROUP_SUPPORT_EXP:
    case UR_DEVICE_INFO_CLOCK_WORK_GROUP_SUPPORT_EXP:
    case UR_DEVICE_INFO_CLOCK_DEVICE_SUPPORT_EXP:
    case UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP:
        return reply_number(reply, 0);
    case UR_DEVICE_INFO_ENDIAN_LITTLE:
        return reply_number(reply, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    case UR_DEVICE_INFO_AVAILABLE:
    case UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC:
        return reply_number(reply, true);
    default:
        return profile->vector_widths.chars > 0
                   ? reply_vector_width(&profile->vector_widths, query, reply)
                   : reply_unsupported(query);
    }
}

ur_result_t device_ask(const struct device_facts *facts, ur_device_info_t query,
                       const struct reply *reply) {
    ur_result_t result = backend_device_query(facts->device, query, reply);
    if (result != NOT_ANSWERED) {
        return result;
    }
    return facts->profile ? reply_from_profile(facts, query, reply) : reply_unsupported(query);
}
