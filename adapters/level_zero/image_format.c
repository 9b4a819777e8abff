#include "adapters/level_zero/image_format.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BUILD_WITH_SRGB 38308 // Of Intel's driver, in release 26.18.

// What a kernel sees as red, green, blue and alpha: the number of a stored channel, from a, or a
// constant. Their positions in this text are Level Zero's swizzles.
static const char sources[] = "abcd01";

static const struct {
    uint32_t channels;
    const char *swizzle;
} orders[] = {
    [UR_IMAGE_CHANNEL_ORDER_A] = {1, "000a"},
    [UR_IMAGE_CHANNEL_ORDER_R] = {1, "a001"},
    [UR_IMAGE_CHANNEL_ORDER_INTENSITY] = {1, "aaaa"},
    [UR_IMAGE_CHANNEL_ORDER_LUMINANCE] = {1, "aaa1"},
    [UR_IMAGE_CHANNEL_ORDER_RG] = {2, "ab01"},
    [UR_IMAGE_CHANNEL_ORDER_RA] = {2, "a00b"},
    [UR_IMAGE_CHANNEL_ORDER_RX] = {2, "a001"},
    [UR_IMAGE_CHANNEL_ORDER_RGB] = {3, "abc1"},
    [UR_IMAGE_CHANNEL_ORDER_RGX] = {3, "ab01"},
    [UR_IMAGE_CHANNEL_ORDER_RGBA] = {4, "abcd"},
    [UR_IMAGE_CHANNEL_ORDER_BGRA] = {4, "cbad"},
    [UR_IMAGE_CHANNEL_ORDER_ARGB] = {4, "bcda"},
    [UR_IMAGE_CHANNEL_ORDER_ABGR] = {4, "dcba"},
    [UR_IMAGE_CHANNEL_ORDER_RGBX] = {4, "abc1"},
    [UR_IMAGE_CHANNEL_ORDER_SRGBA] = {4, "abcd"},
};

#define NO_LAYOUT UINT32_MAX
// By the count of channels.
#define LAYOUTS(bits)                                                                              \
    {                                                                                              \
        NO_LAYOUT, ZE_IMAGE_FORMAT_LAYOUT_##bits, ZE_IMAGE_FORMAT_LAYOUT_##bits##_##bits,          \
            ZE_IMAGE_FORMAT_LAYOUT_##bits##_##bits##_##bits,                                       \
            ZE_IMAGE_FORMAT_LAYOUT_##bits##_##bits##_##bits##_##bits                               \
    }
#define PACKED(layout)                                                                             \
    {                                                                                              \
        NO_LAYOUT, NO_LAYOUT, NO_LAYOUT, ZE_IMAGE_FORMAT_LAYOUT_##layout,                          \
            ZE_IMAGE_FORMAT_LAYOUT_##layout                                                        \
    }

static const struct {
    uint32_t type;
    uint32_t layouts[5];
    const char *packed_swizzle; // A packed type holds red, green and blue, and nothing else.
} types[] = {
    [UR_IMAGE_CHANNEL_TYPE_SNORM_INT8] = {ZE_IMAGE_FORMAT_TYPE_SNORM, LAYOUTS(8), NULL},
    [UR_IMAGE_CHANNEL_TYPE_SNORM_INT16] = {ZE_IMAGE_FORMAT_TYPE_SNORM, LAYOUTS(16), NULL},
    [UR_IMAGE_CHANNEL_TYPE_UNORM_INT8] = {ZE_IMAGE_FORMAT_TYPE_UNORM, LAYOUTS(8), NULL},
    [UR_IMAGE_CHANNEL_TYPE_UNORM_INT16] = {ZE_IMAGE_FORMAT_TYPE_UNORM, LAYOUTS(16), NULL},
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8] = {ZE_IMAGE_FORMAT_TYPE_SINT, LAYOUTS(8), NULL},
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16] = {ZE_IMAGE_FORMAT_TYPE_SINT, LAYOUTS(16), NULL},
    [UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32] = {ZE_IMAGE_FORMAT_TYPE_SINT, LAYOUTS(32), NULL},
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8] = {ZE_IMAGE_FORMAT_TYPE_UINT, LAYOUTS(8), NULL},
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16] = {ZE_IMAGE_FORMAT_TYPE_UINT, LAYOUTS(16), NULL},
    [UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32] = {ZE_IMAGE_FORMAT_TYPE_UINT, LAYOUTS(32), NULL},
    [UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT] = {ZE_IMAGE_FORMAT_TYPE_FLOAT, LAYOUTS(16), NULL},
    [UR_IMAGE_CHANNEL_TYPE_FLOAT] = {ZE_IMAGE_FORMAT_TYPE_FLOAT, LAYOUTS(32), NULL},
    [UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565] = {ZE_IMAGE_FORMAT_TYPE_UNORM, PACKED(5_6_5), "abc1"},
    [UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555] = {ZE_IMAGE_FORMAT_TYPE_UNORM, PACKED(5_5_5_1), "abc1"},
    // Red has the high bits in this type, and the low ones in that layout.
    [UR_IMAGE_CHANNEL_TYPE_INT_101010] = {ZE_IMAGE_FORMAT_TYPE_UNORM, PACKED(10_10_10_2), "cba1"},
};

static uint32_t swizzle_of(char source) {
    return (uint32_t)(strchr(sources, source) - sources);
}

// The last of the three numbers in its version.
static unsigned long build_of(const struct driver *driver) {
    const char *dot = strrchr(driver->version_text, '.');
    return dot != NULL ? strtoul(dot + 1, NULL, 10) : 0;
}

// Intel's driver has the extension, but does not name it.
bool image_format_has_srgb(const struct backend_device *device) {
    return device->images.maxImageDims2D > 0 &&
           (driver_has_extension(device->driver, ZE_SRGB_EXT_NAME) ||
            (device_is_intel(device) && build_of(device->driver) >= FIRST_BUILD_WITH_SRGB));
}

static bool has_three_channels(uint32_t layout) {
    return layout >= ZE_IMAGE_FORMAT_LAYOUT_8_8_8 && layout <= ZE_IMAGE_FORMAT_LAYOUT_32_32_32;
}

static ur_result_t check_driver(const struct backend_device *device,
                                const ur_image_format_t *format, uint32_t layout) {
    const ur_result_t code = UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
    // An older driver would read past its table of layouts.
    if (has_three_channels(layout) && device->driver->api_version < ZE_API_VERSION_1_13) {
        return fail(code, "three channels need a driver of API 1.13");
    }
    if (layout == ZE_IMAGE_FORMAT_LAYOUT_32_32_32 && device_is_intel(device)) {
        return fail(code, "Intel's driver has no three channels of 32 bits");
    }
    if (format->channelOrder != UR_IMAGE_CHANNEL_ORDER_SRGBA) {
        return UR_RESULT_SUCCESS;
    }
    if (!image_format_has_srgb(device)) {
        return fail(code, "the driver of %s has no sRGB", device->properties.name);
    }
    return format->channelType == UR_IMAGE_CHANNEL_TYPE_UNORM_INT8
               ? UR_RESULT_SUCCESS
               : fail(code, "sRGB needs the channel type UNORM_INT8");
}

ur_result_t image_format_translate(const struct backend_device *device,
                                   const ur_image_format_t *format, ze_image_format_t *translated) {
    size_t order = format->channelOrder;
    size_t type = format->channelType;
    const char *swizzle =
        order < COUNT_OF(orders) && type < COUNT_OF(types) ? orders[order].swizzle : NULL;
    if (swizzle != NULL && types[type].packed_swizzle != NULL) {
        swizzle = strcmp(swizzle, "abc1") == 0 ? types[type].packed_swizzle : NULL;
    }
    if (swizzle == NULL || types[type].layouts[orders[order].channels] == NO_LAYOUT) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "Level Zero has no format for channel order %zu with channel type %zu", order,
                    type);
    }
    *translated = (ze_image_format_t){types[type].layouts[orders[order].channels],
                                      types[type].type,
                                      swizzle_of(swizzle[0]),
                                      swizzle_of(swizzle[1]),
                                      swizzle_of(swizzle[2]),
                                      swizzle_of(swizzle[3])};
    return check_driver(device, format, translated->layout);
}

ur_result_t image_format_check_writable(const ur_image_format_t *format) {
    return format->channelOrder == UR_IMAGE_CHANNEL_ORDER_SRGBA
               ? fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                      "kernels cannot write sRGB, so a bindless image of it needs a sampler, and "
                      "another cannot be write-only")
               : UR_RESULT_SUCCESS;
}

ur_result_t image_format_check_unpadded(const ze_image_format_t *format) {
    return has_three_channels(format->layout)
               ? fail(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                      "the driver stores three channels as four, so they need memory of its own")
               : UR_RESULT_SUCCESS;
}
