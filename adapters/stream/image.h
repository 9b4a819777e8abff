// Images, as the driver's arrays. Thread-safe.
#ifndef YOKE_STREAM_IMAGE_H
#define YOKE_STREAM_IMAGE_H

#include "adapters/backend/images.h"
#include "adapters/stream/device.h"

struct backend_image {
    struct backend_device *device;
    const struct image_shape *shape;
    struct driver_array *array;   // Null for several levels.
    struct driver_mipmap *mipmap; // The image's own, with `array` if there is one. May be null.
    bool owns_array;
    bool has_surface;
    uint64_t surface;
};

// UNSUPPORTED_IMAGE_FORMAT for a format that no array holds.
ur_result_t image_describe(const struct image_shape *shape, struct driver_array_shape *description);

// Takes the mipmap over, also after a failure. It has the shape's levels, which may be one. The
// device is current.
ur_result_t image_adopt_mipmap(struct backend_device *device, const struct image_shape *shape,
                               struct driver_mipmap *mipmap, struct backend_image **image);

#endif
