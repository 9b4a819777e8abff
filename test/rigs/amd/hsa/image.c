#include "test/rigs/amd/hsa/image.h"

#include "util/numbers.h"

#include <stdlib.h>

#define IMAGE_ALIGNMENT 256
// HIP copies this much from a handle into a surface object.
#define DESCRIPTOR_BYTES 48

_Static_assert(sizeof(struct image) == DESCRIPTOR_BYTES, "a surface holds all of it, and no more");

static size_t channel_size(hsa_ext_image_channel_type32_t type) {
    switch (type) {
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT8:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8:
        return sizeof(uint8_t);
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_HALF_FLOAT:
        return sizeof(uint16_t);
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT32:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_FLOAT:
        return sizeof(uint32_t);
    default:
        return 0;
    }
}

static size_t channel_count(hsa_ext_image_channel_order32_t order) {
    switch (order) {
    case HSA_EXT_IMAGE_CHANNEL_ORDER_R:
        return 1;
    case HSA_EXT_IMAGE_CHANNEL_ORDER_RG:
        return 2;
    case HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA:
        return 4;
    default:
        return 0;
    }
}

// Only the formats of HIP's arrays and textures are known.
static hsa_status_t describe(const hsa_ext_image_descriptor_t *description, struct image *image) {
    bool has_layers_of_rows = description->geometry == HSA_EXT_IMAGE_GEOMETRY_1DA;
    bool has_layers = description->geometry == HSA_EXT_IMAGE_GEOMETRY_2DA;
    *image = (struct image){
        .pixel_size = channel_size(description->format.channel_type) *
                      channel_count(description->format.channel_order),
        .extent = {description->width,
                   size_max(has_layers_of_rows ? description->array_size : description->height, 1),
                   size_max(has_layers ? description->array_size : description->depth, 1)},
        .has_layers_of_rows = has_layers_of_rows,
    };
    return settings.model->has_images && image->pixel_size != 0
               ? HSA_STATUS_SUCCESS
               : (hsa_status_t)HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED;
}

hsa_status_t hsa_ext_image_data_get_info(hsa_agent_t agent,
                                         const hsa_ext_image_descriptor_t *description,
                                         hsa_access_permission_t access,
                                         hsa_ext_image_data_info_t *info) {
    (void)agent, (void)access;
    struct image image;
    hsa_status_t status = describe(description, &image);
    info->size = image.pixel_size * image.extent[0] * image.extent[1] * image.extent[2];
    info->alignment = IMAGE_ALIGNMENT;
    return status;
}

hsa_status_t hsa_ext_image_create(hsa_agent_t agent, const hsa_ext_image_descriptor_t *description,
                                  const void *pixels, hsa_access_permission_t access,
                                  hsa_ext_image_t *created) {
    (void)agent, (void)access;
    struct image image;
    hsa_status_t status = describe(description, &image);
    if (status == HSA_STATUS_SUCCESS) {
        image.pixels = (char *)pixels;
        created->handle = (uintptr_t)memcpy(allocate_record(sizeof image), &image, sizeof image);
    }
    return status;
}

// Only a user's kernel would read such an image, so the pitch is not kept.
hsa_status_t hsa_ext_image_create_with_layout(hsa_agent_t agent,
                                              const hsa_ext_image_descriptor_t *description,
                                              const void *pixels, hsa_access_permission_t access,
                                              hsa_ext_image_data_layout_t layout, size_t row_pitch,
                                              size_t slice_pitch, hsa_ext_image_t *created) {
    (void)layout, (void)row_pitch, (void)slice_pitch;
    return hsa_ext_image_create(agent, description, pixels, access, created);
}

hsa_status_t hsa_ext_image_destroy(hsa_agent_t agent, hsa_ext_image_t image) {
    (void)agent;
    free((void *)image.handle);
    return HSA_STATUS_SUCCESS;
}

struct box_side image_locate(const struct image *image, const int32_t origin[3],
                             const int32_t size[3]) {
    size_t at[3] = {(size_t)origin[0], (size_t)origin[1], (size_t)origin[2]};
    size_t span[3] = {(size_t)size[0], (size_t)size[1], (size_t)size[2]};
    size_t row_pitch = image->pixel_size * image->extent[0];
    size_t slice_pitch = row_pitch * image->extent[1];
    if (image->has_layers_of_rows) {
        at[1] += at[2];
        span[1] *= span[2];
        at[2] = 0;
        span[2] = 1;
        slice_pitch = row_pitch;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!range_fits(at[axis], span[axis], image->extent[axis])) {
            fault("a copy leaves its image along axis %d", axis);
        }
    }
    return (struct box_side){image->pixels + at[0] * image->pixel_size + at[1] * row_pitch +
                                 at[2] * slice_pitch,
                             row_pitch, slice_pitch};
}

static hsa_status_t transfer(hsa_ext_image_t handle, const hsa_ext_image_region_t *region,
                             struct box_side memory, bool writes_image) {
    const struct image *image = (const struct image *)handle.handle;
    const hsa_dim3_t *offset = &region->offset;
    const int32_t origin[] = {(int32_t)offset->x, (int32_t)offset->y, (int32_t)offset->z};
    const int32_t size[] = {(int32_t)region->range.x, (int32_t)region->range.y,
                            (int32_t)region->range.z};
    struct box_side pixels = image_locate(image, origin, size);
    size_t row_bytes = region->range.x * image->pixel_size;
    memory.row_pitch = size_max(memory.row_pitch, row_bytes);
    memory.slice_pitch = size_max(memory.slice_pitch, memory.row_pitch * region->range.y);
    box_copy_run(&(struct box_copy){writes_image ? pixels : memory, writes_image ? memory : pixels,
                                    row_bytes, region->range.y, region->range.z});
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_import(hsa_agent_t agent, const void *from, size_t row_pitch,
                                  size_t slice_pitch, hsa_ext_image_t image,
                                  const hsa_ext_image_region_t *region) {
    (void)agent;
    return transfer(image, region, (struct box_side){(char *)from, row_pitch, slice_pitch}, true);
}

hsa_status_t hsa_ext_image_export(hsa_agent_t agent, hsa_ext_image_t image, void *to,
                                  size_t row_pitch, size_t slice_pitch,
                                  const hsa_ext_image_region_t *region) {
    (void)agent;
    return transfer(image, region, (struct box_side){to, row_pitch, slice_pitch}, false);
}
