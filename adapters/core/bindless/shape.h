// Which bindless images a device has. Thread-safe.
#ifndef YOKE_CORE_BINDLESS_SHAPE_H
#define YOKE_CORE_BINDLESS_SHAPE_H

#include "adapters/backend/bindless.h"
#include "adapters/core/base/platform.h"

// An image as the client describes it, and what it is wanted for.
struct bindless_request {
    const ur_image_format_t *format;
    const ur_image_desc_t *description;
    bool is_in_usm;
    enum bindless_use use;
};

// Refuses what the device cannot do, with the cause. The queries of support give its verdict.
ur_result_t bindless_shape_read(ur_device_handle_t device, const struct bindless_request *request,
                                struct image_shape *shape, struct bindless_limits *limits);

// Answers the device queries about bindless images, and passes any other to image_device_query.
ur_result_t bindless_device_query(ur_device_handle_t device, ur_device_info_t query,
                                  const struct reply *reply);

#endif
