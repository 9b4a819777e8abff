// Level Zero's words for a format of pixels. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_IMAGE_FORMAT_H
#define YOKE_LEVEL_ZERO_IMAGE_FORMAT_H

#include "adapters/level_zero/api.h"
#include "util/error.h"

// UNSUPPORTED_IMAGE_FORMAT when it has none. The device may still lack the format.
ur_result_t image_format_translate(const ur_image_format_t *format, ze_image_format_t *translated);

#endif
