// The formats of images. Thread-safe.
#ifndef YOKE_UTIL_IMAGE_FORMAT_H
#define YOKE_UTIL_IMAGE_FORMAT_H

#include <ur_api.h>

// In bytes, or 0 for a format that does not exist.
size_t image_pixel_size(const ur_image_format_t *format);

#endif
