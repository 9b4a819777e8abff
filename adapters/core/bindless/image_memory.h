// The opaque memory of bindless images. It ends once the client has freed it, its views have
// ended, and so has the work that was submitted by then. Thread-safe.
#ifndef YOKE_CORE_BINDLESS_IMAGE_MEMORY_H
#define YOKE_CORE_BINDLESS_IMAGE_MEMORY_H

#include "adapters/backend/bindless.h"
#include "adapters/core/bindless/handles.h"

struct image_allocation;

// What a handle of image memory stands for: a whole allocation, or one level of a mipmap.
struct image_memory {
    struct bindless_handle handle;
    struct image_allocation *allocation;
    uint32_t member;
    struct image_shape shape;
    struct backend_image *image;
};

// Memory that something else owns, in which an image is to lie. `end` follows a successful `make`,
// once the image is gone.
struct pixel_owner {
    ur_result_t (*make)(void *data, const struct image_shape *shape, struct backend_image **image);
    void (*end)(void *data);
    void *data;
};

// `owner` is null for new memory of the backend's.
ur_result_t image_memory_create(ur_context_handle_t context, ur_device_handle_t device,
                                const ur_image_format_t *format, const ur_image_desc_t *description,
                                const struct pixel_owner *owner,
                                ur_exp_image_mem_native_handle_t *handle);

// Null for a value that is no live handle of the context's.
struct image_memory *image_memory_find(ur_context_handle_t context, uintptr_t handle);
// INVALID_DEVICE unless it lies on that member's device.
ur_result_t image_memory_check_member(ur_context_handle_t context,
                                      const struct image_memory *memory, uint32_t member);

void image_memory_hold(struct image_memory *memory);
void image_memory_drop(struct image_memory *memory);

#endif
