// The backend interface: sub-devices.
// Optional feature partition: "has no sub-devices".
#ifndef YOKE_BACKEND_PARTITION_H
#define YOKE_BACKEND_PARTITION_H

#include "adapters/backend/device.h"

// Answers SUPPORTED_PARTITIONS, PARTITION_TYPE, PARTITION_MAX_SUB_DEVICES and
// PARTITION_AFFINITY_DOMAIN.
ur_result_t backend_partition_query(struct backend_device *device, ur_device_info_t query,
                                    const struct reply *reply);

// Appends the native handles of the parts, each for backend_part_release. There is at least one
// property, and all are of one type.
ur_result_t backend_partition(struct backend_device *device,
                              const ur_device_partition_properties_t *properties,
                              struct native_devices *parts);
void backend_part_release(ur_native_handle_t part);

// A device for a part of `parent`. The facts live until it is closed.
ur_result_t backend_sub_device_open(struct backend_device *parent, ur_native_handle_t part,
                                    const struct device_facts **facts);
void backend_sub_device_close(struct backend_device *device);

#endif
