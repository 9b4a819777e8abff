// How DPC++ describes a program's device code to libsycl. The layouts are the compiler's.
// Thread-safe, and nothing here writes to a descriptor.
#ifndef YOKE_TOOLS_HOOK_DESCRIPTOR_H
#define YOKE_TOOLS_HOOK_DESCRIPTOR_H

#include "util/bytes.h"

#define SET_CONSTANTS "SYCL/specialization constants"
#define SET_DEFAULT_VALUES "SYCL/specialization constants default values"
#define SET_DEVICE_LIBRARY "SYCL/devicelib metadata"
#define SET_DROPPED_ARGUMENTS "SYCL/kernel param opt"
#define SET_EXPORTS "SYCL/exported symbols"
#define SET_IMPORTS "SYCL/imported symbols"
#define SET_METADATA "SYCL/program metadata"
#define SET_MISCELLANEOUS "SYCL/misc properties"
#define SET_REQUIREMENTS "SYCL/device requirements"
#define SET_SCRATCH_ARGUMENTS "SYCL/implicit local arg"
#define SET_VARIABLES "SYCL/device globals"
#define SET_VIRTUAL_FUNCTIONS "SYCL/virtual functions"

enum {
    LIST_VERSION = 1,
    IMAGE_VERSION_2025 = 2,
    IMAGE_VERSION_2026 = 3,
    IMAGE_KIND_SYCL = 4,
    FORMAT_UNSTATED = 0,
    FORMAT_NATIVE = 1,
    FORMAT_SPIRV = 2,
    FORMAT_COMPRESSED = 4,
    PROPERTY_NUMBER = 1,
    PROPERTY_BYTES = 2,
};

struct property {
    const char *name;
    const void *value; // Bytes start with their count of bits, in 64 bits.
    uint32_t type;
    uint64_t size; // For a number, the number.
};

struct property_set {
    const char *name;
    const struct property *begin, *end;
};

// An image is a head, two unused pointers in version 2 alone, and a tail.
struct image_head {
    uint16_t version;
    uint8_t kind;
    uint8_t format;
    const char *target;
    const char *compile_options, *link_options;
};

struct image_tail {
    const unsigned char *code, *code_end;
    const void *entries, *entries_end;
    const struct property_set *sets, *sets_end;
};

// The argument of __sycl_register_lib.
struct image_list {
    uint16_t version;
    uint16_t count;
    const void *images;
    const void *unused[2];
};

// Whether it has images, all of one known version, and no range or name that cannot be followed.
// The other functions take only such lists, and their images.
bool list_is_understood(const struct image_list *list);
const struct image_head *list_image(const struct image_list *list, size_t index);

size_t image_size(const struct image_head *image);
const struct image_tail *image_tail(const struct image_head *image);
bool image_is_spirv(const struct image_head *image);
// The first of that name, as libsycl takes it. Empty when there is none.
struct property_set image_find_set(const struct image_head *image, const char *name);

#define SET_FOR_EACH(item, set)                                                                    \
    for (const struct property *(item) = (set).begin; (item) != (set).end; (item)++)

static inline size_t set_count(struct property_set set) {
    return set.begin ? (size_t)(set.end - set.begin) : 0;
}

// Null when there is none.
const struct property *set_find(struct property_set set, const char *name);
// What follows the count of bits. Empty for null, and for a property of another type.
struct bytes property_bytes(const struct property *property);

bool kernel_takes_scratch(const struct image_head *image, const char *kernel);
// For a property of SET_DROPPED_ARGUMENTS, in an image with specialization constants: whether the
// copy has libsycl pass the last argument after all. That is where their values come.
bool kernel_gets_surplus(const struct image_head *image, const struct property *dropped);

#endif
