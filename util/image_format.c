#include "util/image_format.h"

#include "util/numbers.h"

static const uint8_t channel_counts[] = {
    [UR_IMAGE_CHANNEL_ORDER_A] = 1,         [UR_IMAGE_CHANNEL_ORDER_R] = 1,
    [UR_IMAGE_CHANNEL_ORDER_RG] = 2,        [UR_IMAGE_CHANNEL_ORDER_RA] = 2,
    [UR_IMAGE_CHANNEL_ORDER_RGB] = 3,       [UR_IMAGE_CHANNEL_ORDER_RGBA] = 4,
    [UR_IMAGE_CHANNEL_ORDER_BGRA] = 4,      [UR_IMAGE_CHANNEL_ORDER_ARGB] = 4,
    [UR_IMAGE_CHANNEL_ORDER_ABGR] = 4,      [UR_IMAGE_CHANNEL_ORDER_INTENSITY] = 1,
    [UR_IMAGE_CHANNEL_ORDER_LUMINANCE] = 1, [UR_IMAGE_CHANNEL_ORDER_RX] = 2,
    [UR_IMAGE_CHANNEL_ORDER_RGX] = 3,       [UR_IMAGE_CHANNEL_ORDER_RGBX] = 4,
    [UR_IMAGE_CHANNEL_ORDER_SRGBA] = 4,
};

size_t image_pixel_size(const ur_image_format_t *format) {
    if ((size_t)format->channelOrder >= COUNT_OF(channel_counts)) {
        return 0;
    }
    size_t channels = channel_counts[format->channelOrder];
    switch (format->channelType) {
    case UR_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8:
    case UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8:
        return channels;
    case UR_IMAGE_CHANNEL_TYPE_SNORM_INT16:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16:
    case UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16:
    case UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT:
        return channels * 2;
    case UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32:
    case UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32:
    case UR_IMAGE_CHANNEL_TYPE_FLOAT:
        return channels * 4;
    case UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565:
    case UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555:
        return 2;
    case UR_IMAGE_CHANNEL_TYPE_INT_101010:
        return 4;
    default:
        return 0;
    }
}
