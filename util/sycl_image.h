// The way from a SYCL program's SPIR-V image to an adapter, which libsycl would not give it to.
//
// The hook (tools/hook) registers a copy of the image that passes for native code. The copy's bytes
// mean nothing, and its program metadata leads back to the hook. The two sides may come from
// different installations, so a change to these structs changes the number in the suffix.
#ifndef YOKE_UTIL_SYCL_IMAGE_H
#define YOKE_UTIL_SYCL_IMAGE_H

#include "util/array.h"
#include "util/text.h"

#include <stdint.h>

// Ends the name of a metadata entry whose value is a struct sycl_image_link.
#define SYCL_IMAGE_SUFFIX "@yoke_sycl_image_1"

struct sycl_module {
    struct text bytes;
    bool is_compressed; // As one Zstandard frame.
};

// A scalar specialization constant, or a scalar in a composite one.
struct sycl_constant {
    uint32_t id;
    uint32_t size;
    size_t offset; // In the buffer of values that libsycl passes to a kernel.
};

// Starts as {0}. In a list of names, each ends with a zero byte.
struct sycl_image {
    struct text refusal; // Why it must not run. Empty when it may.
    // Its own SPIR-V, and then that of the images that it imports from.
    struct ARRAY_OF(struct sycl_module) modules;

    // The rest is filled only for an image with specialization constants.
    struct ARRAY_OF(struct sycl_constant) constants;
    struct text default_values;     // The whole buffer.
    struct text surplus_kernels;    // libsycl passes each one more argument than it has.
    struct text scratch_kernels;    // The last argument of each is its scratch memory.
    struct text indirect_variables; // Device globals that hold the address of their contents.
    struct text direct_variables;   // Those with `device_image_scope`, which hold their contents.
};

struct sycl_image_link {
    uint64_t bits; // Of the rest, as every byte array of libsycl's starts.
    // Thread-safe. False when memory ran out. The image then needs its deinit too.
    bool (*read)(const void *source, struct sycl_image *image);
    const void *source;
};

static inline void sycl_image_deinit(struct sycl_image *image) {
    ARRAY_FOR_EACH(module, &image->modules) {
        text_deinit(&module->bytes);
    }
    ARRAY_DEINIT(&image->modules);
    ARRAY_DEINIT(&image->constants);
    text_deinit(&image->refusal);
    text_deinit(&image->default_values);
    text_deinit(&image->surplus_kernels);
    text_deinit(&image->scratch_kernels);
    text_deinit(&image->indirect_variables);
    text_deinit(&image->direct_variables);
}

#endif
