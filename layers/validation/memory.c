#include "layers/validation/memory.h"

#include "layers/validation/objects.h"
#include "layers/validation/report.h"
#include "util/error.h"
#include "util/numbers.h"

static struct object *find_memory(ur_mem_handle_t memory) {
    struct object *object = object_find(memory);
    return object && object->type == HANDLE_MEM ? object : NULL;
}

void buffer_made(ur_mem_handle_t buffer, size_t size) {
    struct object *object = find_memory(buffer);
    if (object) {
        object->memory.size = size;
    }
}

void buffer_imported(ur_mem_handle_t buffer) {
    size_t size = 0;
    if (validation.next->Mem.pfnGetInfo(buffer, UR_MEM_INFO_SIZE, sizeof size, &size, NULL) ==
        UR_RESULT_SUCCESS) {
        buffer_made(buffer, size);
    }
}

void image_made(ur_mem_handle_t image, const ur_image_desc_t *description) {
    struct object *object = find_memory(image);
    if (!object) {
        return;
    }
    // The dimension after an image's own counts its layers.
    ur_mem_type_t type = description->type;
    size_t height = type == UR_MEM_TYPE_IMAGE1D         ? 1
                    : type == UR_MEM_TYPE_IMAGE1D_ARRAY ? description->arraySize
                                                        : description->height;
    size_t depth = type == UR_MEM_TYPE_IMAGE3D         ? description->depth
                   : type == UR_MEM_TYPE_IMAGE2D_ARRAY ? description->arraySize
                                                       : 1;
    size_t pixel_size = 0;
    validation.next->Mem.pfnImageGetInfo(image, UR_IMAGE_INFO_ELEMENT_SIZE, sizeof pixel_size,
                                         &pixel_size, NULL);
    object->memory = (struct memory_state){
        .is_image = true,
        .size = description->width * height * depth * pixel_size,
        .extent = {description->width, height, depth},
    };
}

// Gives null when there is nothing more to check.
static ur_result_t find_checked(const struct call *call, const char *name, ur_mem_handle_t memory,
                                bool is_image, const struct object **checked) {
    const struct object *object = find_memory(memory);
    bool is_mistyped = object && object->memory.is_image != is_image;
    *checked = validation.checks_bounds && !is_mistyped ? object : NULL;
    if (is_mistyped && validation.checks_lifetimes) {
        struct history history = object_history(object, name);
        return refuse(call, UR_RESULT_ERROR_INVALID_MEM_OBJECT, &history, "%s is %s", name,
                      is_image ? "a buffer, not an image" : "an image, not a buffer");
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_range(const struct call *call, ur_result_t code, const char *name,
                               ur_mem_handle_t buffer, size_t offset, size_t size) {
    const struct object *object;
    TRY(find_checked(call, name, buffer, false, &object));
    if (!object || object->memory.size == 0 || range_fits(offset, size, object->memory.size)) {
        return UR_RESULT_SUCCESS;
    }
    struct history history = object_history(object, name);
    return refuse(call, code, &history,
                  "%s: %zu bytes at offset %zu reach past the end of a buffer of %zu bytes", name,
                  size, offset, object->memory.size);
}

ur_result_t buffer_check_range(const struct call *call, const char *name, ur_mem_handle_t buffer,
                               size_t offset, size_t size) {
    return check_range(call, UR_RESULT_ERROR_INVALID_SIZE, name, buffer, offset, size);
}

ur_result_t buffer_check_partition(const struct call *call, ur_mem_handle_t buffer,
                                   const ur_buffer_region_t *region) {
    return check_range(call, UR_RESULT_ERROR_INVALID_BUFFER_SIZE, "hBuffer", buffer, region->origin,
                       region->size);
}

ur_result_t buffer_check_box(const struct call *call, const char *name, ur_mem_handle_t buffer,
                             ur_rect_offset_t origin, ur_rect_region_t region, size_t row_pitch,
                             size_t slice_pitch) {
    if (region.width == 0 || region.height == 0 || region.depth == 0) {
        return UR_RESULT_SUCCESS;
    }
    size_t row = row_pitch ? row_pitch : region.width;
    size_t slice = slice_pitch ? slice_pitch : saturating_multiply_add(row, region.height, 0);
    size_t offset =
        saturating_multiply_add(origin.z, slice, saturating_multiply_add(origin.y, row, origin.x));
    size_t size = saturating_multiply_add(
        region.depth - 1, slice, saturating_multiply_add(region.height - 1, row, region.width));
    return buffer_check_range(call, name, buffer, offset, size);
}

ur_result_t image_check_box(const struct call *call, const char *name, ur_mem_handle_t image,
                            ur_rect_offset_t origin, ur_rect_region_t region) {
    const struct object *object;
    TRY(find_checked(call, name, image, true, &object));
    const size_t starts[] = {origin.x, origin.y, origin.z};
    const size_t sizes[] = {region.width, region.height, region.depth};
    for (size_t i = 0; object && i < COUNT_OF(starts); i++) {
        if (!range_fits(starts[i], sizes[i], object->memory.extent[i])) {
            struct history history = object_history(object, name);
            return refuse(call, UR_RESULT_ERROR_INVALID_SIZE, &history,
                          "%s: in dimension %zu, %zu pixels at %zu reach past the image's %zu",
                          name, i, sizes[i], starts[i], object->memory.extent[i]);
        }
    }
    return UR_RESULT_SUCCESS;
}
