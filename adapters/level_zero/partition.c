// Sub-devices. Level Zero divides a device in one way only, into its tiles, which are NUMA domains.
#include "adapters/backend/partition.h"
#include "adapters/level_zero/device.h"
#include "util/list.h"

#include <stdlib.h>

#define TILE_DOMAINS                                                                               \
    (UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA | UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE)

struct tile {
    struct backend_device device;
    struct device_facts facts;
};

static ur_result_t count_tiles(const struct backend_device *device, uint32_t *count) {
    *count = 0;
    return device->is_composite ? UR_RESULT_SUCCESS
                                : ZE(DeviceGetSubDevices, device->handle, count, NULL);
}

ur_result_t backend_partition_query(struct backend_device *device, ur_device_info_t query,
                                    const struct reply *reply) {
    const ur_device_partition_property_t way = {
        UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
        {.affinity_domain = UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA}};
    uint32_t count = 0;
    TRY(count_tiles(device, &count));
    switch (query) {
    case UR_DEVICE_INFO_SUPPORTED_PARTITIONS:
        return reply_bytes(reply, &way.type, count > 0 ? sizeof way.type : 0);
    case UR_DEVICE_INFO_PARTITION_TYPE:
        return reply_bytes(reply, &way, device->has_parent ? sizeof way : 0);
    case UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN:
        return reply_number(reply, count > 0 ? TILE_DOMAINS : 0);
    default:
        return reply_number(reply, count);
    }
}

ur_result_t backend_partition(struct backend_device *device,
                              const ur_device_partition_properties_t *properties,
                              struct native_devices *parts) {
    const ur_device_partition_property_t *way = properties->pProperties;
    uint32_t count = 0;
    TRY(count_tiles(device, &count));
    if (count == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no tiles",
                    device->properties.name);
    }
    if (way->type != UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ||
        !(way->value.affinity_domain & TILE_DOMAINS)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "%s divides only by the affinity domain NUMA", device->properties.name);
    }
    if (!ARRAY_RESERVE(parts, count)) {
        return fail_out_of_memory();
    }
    TRY(ZE(DeviceGetSubDevices, device->handle, &count, (ze_device_handle_t *)parts->items));
    parts->count = count;
    return UR_RESULT_SUCCESS;
}

// Devices are not counted.
void backend_part_release(ur_native_handle_t part) {
    (void)part;
}

ur_result_t backend_sub_device_open(struct backend_device *parent, ur_native_handle_t part,
                                    const struct device_facts **facts) {
    struct tile *tile = malloc(sizeof *tile);
    if (tile == NULL) {
        return fail_out_of_memory();
    }
    ur_result_t result =
        device_init(&tile->device, parent->driver, (ze_device_handle_t)part, &tile->facts);
    if (result != UR_RESULT_SUCCESS) {
        free(tile);
        return result;
    }
    tile->device.has_parent = true;
    tile->device.root = parent->root;
    *facts = &tile->facts;
    return UR_RESULT_SUCCESS;
}

void backend_sub_device_close(struct backend_device *device) {
    free(CONTAINER_OF(device, struct tile, device));
}
