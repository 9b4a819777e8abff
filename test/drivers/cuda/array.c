#include "test/drivers/cuda/array.h"

#include "test/drivers/cuda/stream.h"

#include <stdlib.h>
#include <unistd.h>

static void destroy(struct object *object) {
    object_remove(object);
    free(object);
}

static size_t channel_size(int format) {
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

size_t array_pixel_size(int format, unsigned channels) {
    return is_power_of_two(channels) && channels <= 4 ? channel_size(format) * channels : 0;
}

// Moves the place on, past the array.
static CUresult take_storage(struct file_place *place, size_t size, struct allocation **storage) {
    if (place == NULL) {
        return memory_allocate(MEMORY_GLOBAL, size, storage);
    }
    struct range part = {place->offset, size};
    REQUIRE(range_fits(part.start, size, place->file_size), CUDA_ERROR_INVALID_VALUE);
    place->offset += size;
    return memory_map_file(place->file, part, (size_t)getpagesize(), storage);
}

static CUresult create_array(CUarray *created, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                             struct file_place *place) {
    REQUIRE(!(shape->flags & CUDA_ARRAY3D_CUBEMAP) ||
                (shape->width == shape->height && shape->depth == 6),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!(shape->flags & CUDA_ARRAY3D_TEXTURE_GATHER) ||
                (shape->height > 0 && shape->depth == 0),
            CUDA_ERROR_INVALID_VALUE);
    bool is_layered = shape->flags & CUDA_ARRAY3D_LAYERED;
    size_t pixel_size = array_pixel_size(shape->format, shape->channels);
    REQUIRE(pixel_size != 0 && shape->width > 0 &&
                size_max(shape->width, shape->height) <= MAX_SURFACE_SIZE &&
                shape->depth <= (is_layered ? MAX_SURFACE_LAYERS : MAX_SURFACE_SIZE) &&
                (is_layered ? shape->depth > 0 : shape->height > 0 || shape->depth == 0),
            CUDA_ERROR_INVALID_VALUE);
    struct allocation *storage = NULL;
    TRY(take_storage(
        place, pixel_size * shape->width * size_max(shape->height, 1) * size_max(shape->depth, 1),
        &storage));
    CUarray array = malloc(sizeof *array);
    if (array != NULL) {
        *array = (struct CUarray_st){
            .description = *shape, .pixel_size = pixel_size, .storage = storage};
    }
    if (array == NULL || !object_add(&array->object, OBJECT_ARRAY, current_context, destroy)) {
        free(array);
        storage->object.destroy(&storage->object);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *created = array;
    return CUDA_SUCCESS;
}

CUresult cuArray3DCreate_v2(CUarray *created, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    ENTER(cuArray3DCreate_v2, NEEDS_CONTEXT);
    REQUIRE(created != NULL && shape != NULL, CUDA_ERROR_INVALID_VALUE);
    return create_array(created, shape, NULL);
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
    ENTER(cuArray3DGetDescriptor_v2, NEEDS_CONTEXT);
    TRY(object_check(array, OBJECT_ARRAY));
    *shape = array->description;
    return CUDA_SUCCESS;
}

static void release_array(CUarray array) {
    array->storage->object.destroy(&array->storage->object);
    destroy(&array->object);
}

CUresult cuArrayDestroy(CUarray array) {
    ENTER(cuArrayDestroy, NEEDS_CONTEXT);
    TRY(object_check(array, OBJECT_ARRAY));
    REQUIRE(!array->is_level, CUDA_ERROR_INVALID_VALUE);
    context_wait(array->object.context);
    release_array(array);
    return CUDA_SUCCESS;
}

static void release_mipmap(CUmipmappedArray mipmap) {
    for (unsigned i = 0; i < mipmap->level_count; i++) {
        release_array(mipmap->levels[i]);
    }
    destroy(&mipmap->object);
}

CUresult mipmap_create(CUmipmappedArray *created, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                       unsigned levels, struct file_place *place) {
    REQUIRE(created != NULL && shape != NULL && levels > 0 && levels <= MAX_MIPMAP_LEVELS,
            CUDA_ERROR_INVALID_VALUE);
    CUmipmappedArray mipmap = calloc(1, sizeof *mipmap);
    if (mipmap == NULL || !object_add(&mipmap->object, OBJECT_MIPMAP, current_context, destroy)) {
        free(mipmap);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    for (CUDA_ARRAY3D_DESCRIPTOR level = *shape; mipmap->level_count < levels;) {
        CUresult result = create_array(&mipmap->levels[mipmap->level_count], &level, place);
        if (result != CUDA_SUCCESS) {
            release_mipmap(mipmap);
            return result;
        }
        mipmap->levels[mipmap->level_count++]->is_level = true;
        level.width -= level.width > 1 ? (level.width + 1) / 2 : 0;
        level.height -= level.height > 1 ? (level.height + 1) / 2 : 0;
        level.depth -= level.depth > 1 ? (level.depth + 1) / 2 : 0;
    }
    *created = mipmap;
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *created, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned levels) {
    ENTER(cuMipmappedArrayCreate, NEEDS_CONTEXT);
    return mipmap_create(created, shape, levels, NULL);
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned level) {
    ENTER(cuMipmappedArrayGetLevel, NEEDS_CONTEXT);
    TRY(object_check(mipmap, OBJECT_MIPMAP));
    REQUIRE(array != NULL && level < mipmap->level_count, CUDA_ERROR_INVALID_VALUE);
    *array = mipmap->levels[level];
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
    ENTER(cuMipmappedArrayDestroy, NEEDS_CONTEXT);
    TRY(object_check(mipmap, OBJECT_MIPMAP));
    context_wait(mipmap->object.context);
    release_mipmap(mipmap);
    return CUDA_SUCCESS;
}

CUresult array_locate(struct cuda_volume *volume, size_t width, size_t height, size_t depth) {
    CUarray array = volume->array;
    TRY(object_check(array, OBJECT_ARRAY));
    const CUDA_ARRAY3D_DESCRIPTOR *shape = &array->description;
    volume->memory_type = CU_MEMORYTYPE_DEVICE;
    volume->device = array->storage->range.start;
    volume->pitch = shape->width * array->pixel_size;
    volume->height = size_max(shape->height, 1);
    REQUIRE((volume->x | width) % array->pixel_size == 0 &&
                range_fits(volume->x, width, volume->pitch) &&
                range_fits(volume->y, height, volume->height) &&
                range_fits(volume->z, depth, size_max(shape->depth, 1)),
            CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}
