// For a backend whose devices cannot be divided.
#include "adapters/backend/partition.h"

ur_result_t backend_partition_query(struct backend_device *device, ur_device_info_t query,
                                    const struct reply *reply) {
    (void)device;
    bool is_list =
        query == UR_DEVICE_INFO_SUPPORTED_PARTITIONS || query == UR_DEVICE_INFO_PARTITION_TYPE;
    return is_list ? reply_bytes(reply, "", 0) : reply_number(reply, 0);
}
