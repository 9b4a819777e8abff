// Level Zero's words for a format of pixels. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_IMAGE_FORMAT_H
#define YOKE_LEVEL_ZERO_IMAGE_FORMAT_H

#include "adapters/level_zero/device.h"

bool image_format_has_srgb(const struct backend_device *device);

// Each of these fails with UNSUPPORTED_IMAGE_FORMAT.

// An sRGB format becomes the plain one, and the image's description must say the rest.
ur_result_t image_format_translate(const struct backend_device *device,
                                   const ur_image_format_t *format, ze_image_format_t *translated);
// Whether kernels can write such pixels.
ur_result_t image_format_check_writable(const ur_image_format_t *format);
// Whether the driver stores pixels as the client does, which matters in the client's memory.
ur_result_t image_format_check_unpadded(const ze_image_format_t *format);

#endif
