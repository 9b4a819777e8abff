#include "test/drivers/cuda/array.h"

#include "test/drivers/cuda/stream.h"

#include <stdlib.h>

struct CUarray_st {
    struct object object;
    CUDA_ARRAY3D_DESCRIPTOR description;
    size_t pixel_size;
    struct allocation *storage;
};

struct surface {
    struct object object;
};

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

CUresult cuArray3DCreate_v2(CUarray *created, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    ENTER(cuArray3DCreate_v2, NEEDS_CONTEXT);
    REQUIRE(created != NULL && shape != NULL, CUDA_ERROR_INVALID_VALUE);
    bool is_layered = shape->flags & CUDA_ARRAY3D_LAYERED;
    size_t pixel_size = channel_size(shape->format) * shape->channels;
    REQUIRE(is_power_of_two(pixel_size) && shape->channels <= 4 && shape->width > 0 &&
                size_max(shape->width, shape->height) <= MAX_SURFACE_SIZE &&
                shape->depth <= (is_layered ? MAX_SURFACE_LAYERS : MAX_SURFACE_SIZE) &&
                (is_layered ? shape->depth > 0 : shape->height > 0 || shape->depth == 0),
            CUDA_ERROR_INVALID_VALUE);
    struct allocation *storage = NULL;
    TRY(memory_allocate(MEMORY_GLOBAL,
                        pixel_size * shape->width * size_max(shape->height, 1) *
                            size_max(shape->depth, 1),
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

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
    ENTER(cuArray3DGetDescriptor_v2, NEEDS_CONTEXT);
    TRY(object_check(array, OBJECT_ARRAY));
    *shape = array->description;
    return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) {
    ENTER(cuArrayDestroy, NEEDS_CONTEXT);
    TRY(object_check(array, OBJECT_ARRAY));
    context_wait(array->object.context);
    array->storage->object.destroy(&array->storage->object);
    destroy(&array->object);
    return CUDA_SUCCESS;
}

CUresult cuSurfObjectCreate(uint64_t *created, const CUDA_RESOURCE_DESC *resource) {
    ENTER(cuSurfObjectCreate, NEEDS_CONTEXT);
    REQUIRE(created != NULL && resource != NULL && resource->type == 0, CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(resource->array, OBJECT_ARRAY));
    REQUIRE(resource->array->description.flags & CUDA_ARRAY3D_SURFACE_LDST,
            CUDA_ERROR_INVALID_VALUE);
    struct surface *surface = calloc(1, sizeof *surface);
    if (surface == NULL ||
        !object_add(&surface->object, OBJECT_SURFACE, current_context, destroy)) {
        free(surface);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *created = (uintptr_t)surface;
    return CUDA_SUCCESS;
}

CUresult cuSurfObjectDestroy(uint64_t surface) {
    ENTER(cuSurfObjectDestroy, NEEDS_CONTEXT);
    TRY(object_check((void *)surface, OBJECT_SURFACE));
    destroy((struct object *)surface);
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
