// What the files of images share.
#ifndef YOKE_TEST_LEVEL_ZERO_IMAGE_H
#define YOKE_TEST_LEVEL_ZERO_IMAGE_H

#include "test/drivers/level_zero/driver.h"

#define PITCH_ALIGNMENT 64
#define LARGEST_PITCH (256 << 10)

// What an image or a sampler starts with. A kernel's argument does not say that it is one.
struct object {
    struct list link;
    ze_context_handle_t context;
    ze_device_handle_t device;
    void *opencl; // Null for a bindless image.
};

// A bindless image's pixels are plain bytes, which no kernel reaches.
struct bindless {
    char *pixels;
    size_t row_pitch;
    bool owns_pixels;
    size_t mapped_size; // Of an imported file, which the image keeps.
    int file;
    ze_image_handle_t source; // Of a view.
    atomic_int views;
    atomic_bool is_resident;
    uint64_t offset;
};

struct _ze_image_handle_t {
    struct object object;
    uint32_t type;
    size_t pixel_size;
    size_t extent[3];
    atomic_int copies;
    struct bindless bindless;
};

// Zeroed, but for its type and extent.
ze_image_handle_t image_allocate(const ze_image_desc_t *description);
void object_add(struct object *object, ze_context_handle_t context, ze_device_handle_t device,
                void *opencl);

// `source` is null unless the image is a view.
ze_result_t bindless_create(ze_context_handle_t context, ze_device_handle_t device,
                            const ze_image_desc_t *description, ze_image_handle_t source,
                            ze_image_handle_t *made);
void bindless_deinit(struct bindless *bindless);

#endif
