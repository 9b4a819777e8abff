// Imported memory as the memory of a bindless image, which lies at its start.
#include "adapters/core/bindless/external_memory.h"
#include "adapters/core/bindless/image_memory.h"
#include "util/numbers.h"

// The driver's tiling can only add to it.
static size_t packed_size(const struct image_shape *shape) {
    size_t size = 0;
    for (uint32_t level = 0; level < shape->levels; level++) {
        size_t part = shape->pixel_size;
        for (int axis = 0; axis < 3; axis++) {
            part *= size_max(shape->extent[axis] >> level, 1);
        }
        size += part;
    }
    return size;
}

static ur_result_t make(void *data, const struct image_shape *shape, struct backend_image **image) {
    ur_exp_external_mem_handle_t memory = data;
    if (packed_size(shape) > memory->block.size) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                    "the image's %zu bytes do not fit in the %zu imported", packed_size(shape),
                    memory->block.size);
    }
    TRY(backend_external_image(memory->backend, shape, image));
    object_hold(&memory->object);
    return UR_RESULT_SUCCESS;
}

static void end(void *memory) {
    external_memory_drop(memory);
}

ur_result_t core_bindless_images_map_external_array_exp(ur_context_handle_t context,
                                                        ur_device_handle_t device,
                                                        const ur_image_format_t *format,
                                                        const ur_image_desc_t *description,
                                                        ur_exp_external_mem_handle_t memory,
                                                        ur_exp_image_mem_native_handle_t *handle) {
    TRY(external_memory_check_place(memory, context, device));
    return image_memory_create(context, device, format, description,
                               &(struct pixel_owner){make, end, memory}, handle);
}
