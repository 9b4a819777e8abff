// The device queries that are the driver's to answer.
#include "adapters/stream/binding.h"
#include "adapters/stream/pci.h"
#include "adapters/stream/status.h"

#include <limits.h>
#include <yoke/extensions.h>

#define EVENT_RESOLUTION_NANOSECONDS 500
#define PRINTF_BUFFER_BYTES (1 << 20) // The least that a driver starts with.

static const char extensions[] =
    "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_int64_base_atomics "
    "cl_khr_int64_extended_atomics";

static const ur_device_fp_capability_flags_t ieee_arithmetic =
    UR_DEVICE_FP_CAPABILITY_FLAG_DENORM | UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN |
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO |
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF | UR_DEVICE_FP_CAPABILITY_FLAG_FMA;

static ur_memory_order_capability_flags_t memory_orders(const struct backend_device *device) {
    return UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED | UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE |
           UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE | UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL |
           (device->has_ordered_atomics ? UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST : 0);
}

static ur_memory_scope_capability_flags_t memory_scopes(const struct backend_device *device) {
    return UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM | UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP |
           UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP | UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE |
           (device->has_ordered_atomics ? UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM : 0);
}

// Containers and WSL may not show the bus, and only newer drivers have the id themselves.
static ur_result_t reply_pci_id(struct backend_device *device, const char *address,
                                const struct reply *reply) {
    uint32_t id = pci_device_id(PCI_DEVICES_FOLDER, address, binding.vendor_id);
    int value = 0;
    if (id == 0 && device_read_attribute(device, ATTRIBUTE_PCI_ID, &value) == UR_RESULT_SUCCESS) {
        id = (uint32_t)value > UINT16_MAX ? (uint32_t)value >> 16 : (uint32_t)value;
    }
    return id != 0 ? reply_number(reply, id)
                   : fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                          "neither " PCI_DEVICES_FOLDER " nor %s's driver has the id of %s at %s",
                          binding.driver_name, device->name, address);
}

// The queries that cost a driver call.
static ur_result_t ask_driver(struct backend_device *device, ur_device_info_t query,
                              const struct reply *reply) {
    const char *action = "querying the device";
    int value = 0;
    switch (query) {
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
        TRY(device_read_attribute(device, ATTRIBUTE_CLOCK_KHZ, &value));
        return reply_number(reply, (uint64_t)value / 1000);
    case UR_DEVICE_INFO_MEMORY_CLOCK_RATE:
        TRY(device_read_attribute(device, ATTRIBUTE_MEMORY_CLOCK_KHZ, &value));
        return reply_number(reply, (uint64_t)value / 1000);
    case UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH: {
        TRY(device_read_attribute(device, ATTRIBUTE_MEMORY_CLOCK_KHZ, &value));
        // Two transfers in each cycle. Integrated devices may report no clock.
        uint64_t bus_bytes = (uint64_t)device->attributes[ATTRIBUTE_MEMORY_BUS_WIDTH] / 8;
        uint64_t bandwidth = (uint64_t)value * 1000 * 2 * bus_bytes;
        return bandwidth != 0 ? reply_number(reply, bandwidth) : reply_unsupported(query);
    }
    case UR_DEVICE_INFO_AVAILABLE:
        TRY(device_read_attribute(device, ATTRIBUTE_COMPUTE_MODE, &value));
        return reply_number(reply, value != DRIVER_COMPUTE_PROHIBITED && device->fault == 0);
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE: {
        size_t free_bytes = 0;
        size_t total_bytes = 0;
        TRY(device_enter(device));
        TRY(driver_result(device, driver.memory_info(&free_bytes, &total_bytes), action));
        return reply_number(reply, free_bytes);
    }
    case UR_DEVICE_INFO_UUID: {
        struct driver_uuid uuid;
        if (driver.device_uuid == NULL) {
            return reply_unsupported(query);
        }
        TRY(driver_result(device, driver.device_uuid(&uuid, device->id), action));
        return reply_bytes(reply, &uuid, sizeof uuid);
    }
    case UR_DEVICE_INFO_DEVICE_ID:
    case UR_DEVICE_INFO_PCI_ADDRESS: {
        char address[32] = "";
        TRY(driver_result(
            device, driver.device_pci_address(address, sizeof address - 1, device->id), action));
        return query == UR_DEVICE_INFO_DEVICE_ID ? reply_pci_id(device, address, reply)
                                                 : reply_string(reply, address);
    }
    default:
        return reply_unsupported(query);
    }
}

ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply) {
    const int *attributes = device->attributes;
    const uint32_t sub_group_size = (uint32_t)attributes[ATTRIBUTE_SUB_GROUP_SIZE];
    switch ((uint32_t)query) {
    case UR_DEVICE_INFO_VENDOR:
        return reply_string(reply, binding.vendor);
    case UR_DEVICE_INFO_VENDOR_ID:
        return reply_number(reply, binding.vendor_id);
    case UR_DEVICE_INFO_DRIVER_VERSION:
        return reply_string(reply, device->driver_version);
    case UR_DEVICE_INFO_VERSION:
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
        return reply_string(reply, device->architecture);
    case UR_DEVICE_INFO_EXTENSIONS:
        return reply_string(reply, extensions);
    case UR_DEVICE_INFO_IL_VERSION:
        return reply_string(reply, "");

    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
    case UR_DEVICE_INFO_NUM_COMPUTE_UNITS:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_MULTIPROCESSORS]);
    case UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_GROUP_REGISTERS]);
    case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
        return reply_bytes(reply, &sub_group_size, sizeof sub_group_size);
    case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
        return reply_number(reply, device->facts->max_group_size / sub_group_size);
    case UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
        return reply_number(reply, device->has_independent_sub_groups);
    case UR_DEVICE_INFO_ASYNC_BARRIER:
        return reply_number(reply, device->has_async_barrier);
    case UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE:
        return reply_number(reply, device->has_bfloat16);
    case UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION:
        return reply_number(reply, EVENT_RESOLUTION_NANOSECONDS);

    case UR_DEVICE_INFO_SINGLE_FP_CONFIG:
        return reply_number(reply, ieee_arithmetic |
                                       UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case UR_DEVICE_INFO_HALF_FP_CONFIG:
    case UR_DEVICE_INFO_DOUBLE_FP_CONFIG:
        return reply_number(reply, ieee_arithmetic);
    case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
        return reply_number(reply, memory_orders(device));
    case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
        return reply_number(reply, memory_scopes(device));

    // Each item is one lane of the hardware's vectors.
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
        return reply_number(reply, 1);
    case UR_DEVICE_INFO_ESIMD_SUPPORT:
    case UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP:
        return reply_number(reply, 0);
    case UR_DEVICE_INFO_ATOMIC_64:
    case UR_DEVICE_INFO_USE_NATIVE_ASSERT:
    case UR_DEVICE_INFO_COMPILER_AVAILABLE:
    case UR_DEVICE_INFO_ENDIAN_LITTLE:
    case UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC:
        return reply_number(reply, true);
    case UR_DEVICE_INFO_LINKER_AVAILABLE:
        return reply_number(reply, binding.links_images);

    case UR_DEVICE_INFO_ADDRESS_BITS:
        return reply_number(reply, CHAR_BIT * sizeof(void *));
    case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN:
        return reply_number(reply, CHAR_BIT * device->facts->allocation_alignment);
    case UR_DEVICE_INFO_GLOBAL_MEM_SIZE:
        return reply_number(reply, device->memory_size);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
        return reply_number(reply, UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
        return reply_number(reply, binding.cache_line_size);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_CACHE_BYTES]);
    case UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_CONSTANT_BYTES]);
    case UR_DEVICE_INFO_MAX_CONSTANT_ARGS: // They are pointers like any other.
        return reply_number(reply, device->facts->max_parameter_bytes / sizeof(void *));
    case UR_DEVICE_INFO_LOCAL_MEM_TYPE:
        return reply_number(reply, UR_DEVICE_LOCAL_MEM_TYPE_LOCAL);
    case UR_DEVICE_INFO_MEMORY_BUS_WIDTH:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_MEMORY_BUS_WIDTH]);
    case UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
        return reply_number(reply, attributes[ATTRIBUTE_ERROR_CORRECTION] != 0);
    case UR_DEVICE_INFO_HOST_UNIFIED_MEMORY:
        return reply_number(reply, attributes[ATTRIBUTE_INTEGRATED] != 0);
    case YOKE_DEVICE_INFO_SHARES_PAGE_TABLES: {
        ur_bool_t shares =
            attributes[ATTRIBUTE_PAGEABLE_ACCESS] && attributes[ATTRIBUTE_HOST_PAGE_TABLES];
        return reply_bytes(reply, &shares, sizeof shares);
    }
    case UR_DEVICE_INFO_PRINTF_BUFFER_SIZE:
        return reply_number(reply, PRINTF_BUFFER_BYTES);
    default:
        return ask_driver(device, query, reply);
    }
}
