// For a backend whose devices cannot be divided.
#include "adapters/backend/partition.h"

#include "util/error.h"

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no sub-devices",
                backend_identity.name);
}

ur_result_t backend_partition_query(struct backend_device *device, ur_device_info_t query,
                                    const struct reply *reply) {
    (void)device;
    bool is_list =
        query == UR_DEVICE_INFO_SUPPORTED_PARTITIONS || query == UR_DEVICE_INFO_PARTITION_TYPE;
    return is_list ? reply_bytes(reply, "", 0) : reply_number(reply, 0);
}

ur_result_t backend_partition(struct backend_device *device,
                              const ur_device_partition_properties_t *properties,
                              struct native_devices *parts) {
    (void)device, (void)properties, (void)parts;
    return refuse();
}

void backend_part_release(ur_native_handle_t part) {
    (void)part;
}

ur_result_t backend_sub_device_open(struct backend_device *parent, ur_native_handle_t part,
                                    const struct device_facts **facts) {
    (void)parent, (void)part, (void)facts;
    return refuse();
}

void backend_sub_device_close(struct backend_device *device) {
    (void)device;
}
