// Looks at code in memory, before a driver that trusts it does. Thread-safe.
#ifndef YOKE_UTIL_CODE_IMAGE_H
#define YOKE_UTIL_CODE_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// SPIR-V or a native binary, told apart by content. A zero byte follows the `size` bytes.
struct image {
    const void *bytes;
    size_t size;
};

// Copies out bytes that may be misaligned. False when the image ends before they do.
bool image_read_at(const struct image *image, size_t offset, void *value, size_t size);
bool image_starts_with(const struct image *image, const void *magic, size_t size);

bool image_is_spirv(const struct image *image);
// Every instruction has its words, there is one memory model, and every function ends.
bool image_is_whole_spirv(const struct image *image);
// Whether elf_check() passes. False leaves its error behind.
bool image_is_whole_elf(const struct image *image);

struct spirv_constant {
    size_t offset; // Of the instruction that declares it.
    size_t size;   // Of its value, or 0 when there is no such constant.
    bool is_bool;
};

// Specialization constant `id` of a native binary, which has none, or of whole SPIR-V.
struct spirv_constant image_find_spirv_constant(const struct image *image, uint32_t id);
// Makes `value` its default, in a copy of the image that it was found in.
void spirv_constant_set(const struct spirv_constant *constant, void *image, const void *value);

#endif
