// The device queries that are the driver's to answer.
#include "adapters/stream/binding.h"
#include "adapters/stream/pci.h"
#include "adapters/stream/status.h"

#include <yoke/extensions.h>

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

ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply) {
    const char *action = "querying the device";
    const int *attributes = device->attributes;
    int value = 0;
    switch ((uint32_t)query) {
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
        return reply_string(reply, device->architecture);
    case UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_GROUP_REGISTERS]);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
        return reply_number(reply, binding.cache_line_size);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_CACHE_BYTES]);
    case UR_DEVICE_INFO_MEMORY_BUS_WIDTH:
        return reply_number(reply, (uint64_t)attributes[ATTRIBUTE_MEMORY_BUS_WIDTH]);
    case YOKE_DEVICE_INFO_SHARES_PAGE_TABLES: {
        ur_bool_t shares =
            attributes[ATTRIBUTE_PAGEABLE_ACCESS] && attributes[ATTRIBUTE_HOST_PAGE_TABLES];
        return reply_bytes(reply, &shares, sizeof shares);
    }
    case UR_DEVICE_INFO_IL_VERSION:
        return reply_string(reply, device->facts->takes_spirv
                                       ? "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4"
                                       : "");
    case YOKE_DEVICE_INFO_SPIRV_OBSTACLE:
        return reply_string(reply, device->spirv_obstacle);
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
        TRY(device_read_attribute(device, ATTRIBUTE_CLOCK_KHZ, &value));
        return reply_number(reply, (uint64_t)value / 1000);
    case UR_DEVICE_INFO_MEMORY_CLOCK_RATE:
        TRY(device_read_attribute(device, ATTRIBUTE_MEMORY_CLOCK_KHZ, &value));
        return reply_number(reply, (uint64_t)value / 1000);
    case UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH: {
        TRY(device_read_attribute(device, ATTRIBUTE_MEMORY_CLOCK_KHZ, &value));
        // Two transfers in each cycle. Integrated devices may report no clock.
        uint64_t bus_bytes = (uint64_t)attributes[ATTRIBUTE_MEMORY_BUS_WIDTH] / 8;
        return reply_if_known(reply, query, (uint64_t)value * 1000 * 2 * bus_bytes);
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
    case UR_DEVICE_INFO_PCI_ADDRESS:
    case UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS:
    case UR_DEVICE_INFO_FAN_SPEED:
    case UR_DEVICE_INFO_MIN_POWER_LIMIT:
    case UR_DEVICE_INFO_MAX_POWER_LIMIT: {
        char address[32] = "";
        TRY(driver_result(
            device, driver.device_pci_address(address, sizeof address - 1, device->id), action));
        return query == UR_DEVICE_INFO_PCI_ADDRESS ? reply_string(reply, address)
               : query == UR_DEVICE_INFO_DEVICE_ID ? reply_pci_id(device, address, reply)
                                                   : binding_query_health(address, query, reply);
    }
    default:
        return NOT_ANSWERED;
    }
}
