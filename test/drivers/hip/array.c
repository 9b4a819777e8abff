// The HIP front's arrays and surfaces.
#include "test/drivers/hip/front.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

bool front_has_images(void) {
    const char *setting = getenv("YOKE_SIM_HIP_IMAGES");
    return setting == NULL || strcmp(setting, "0") != 0;
}

hipError_t hipArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    REQUIRE(front_has_images(), hipErrorNotSupported);
    FORWARD_ON_DEVICE(cuArray3DCreate_v2(array, shape));
}

hipError_t hipArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
    FORWARD_ON_DEVICE(cuArray3DGetDescriptor_v2(shape, array));
}

hipError_t hipArrayDestroy(CUarray array) {
    FORWARD_RELEASE(cuArrayDestroy(array));
}

hipError_t hipCreateSurfaceObject(uint64_t *surface, const hipResourceDesc *resource) {
    REQUIRE(resource != NULL, hipErrorInvalidValue);
    const CUDA_RESOURCE_DESC translated = {.type = resource->type, .array = resource->array};
    FORWARD_ON_DEVICE(cuSurfObjectCreate(surface, &translated));
}

hipError_t hipDestroySurfaceObject(uint64_t surface) {
    FORWARD_RELEASE(cuSurfObjectDestroy(surface));
}

hipError_t hipTexObjectCreate(uint64_t *texture, const CUDA_RESOURCE_DESC *resource,
                              const CUDA_TEXTURE_DESC *sampler, const void *other_format) {
    REQUIRE(front_has_images(), hipErrorNotSupported);
    FORWARD_ON_DEVICE(cuTexObjectCreate(texture, resource, sampler, other_format));
}

hipError_t hipTexObjectDestroy(uint64_t texture) {
    FORWARD_RELEASE(cuTexObjectDestroy(texture));
}

static size_t pixel_size_of(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    switch (shape->format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return shape->channels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return shape->channels * sizeof(uint16_t);
    default:
        return shape->channels * sizeof(uint32_t);
    }
}

// HIP finds a layer of rows by y, and CUDA by z. The front copies one such layer at a time.
static hipError_t place_in_array(const CUDA_MEMCPY3D *copy, struct cuda_volume *end,
                                 size_t *pixel_size) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(hipArray3DGetDescriptor(&shape, end->array));
    *pixel_size = pixel_size_of(&shape);
    if ((shape.flags & CUDA_ARRAY3D_LAYERED) && shape.height == 0) {
        REQUIRE(end->z == 0 && copy->depth == 1, hipErrorInvalidValue);
        REQUIRE(copy->height == 1, hipErrorNotSupported);
        end->z = end->y;
        end->y = 0;
    }
    return hipSuccess;
}

// HIP's kernels count memory in words, or in pixels where those are smaller, and drop the rest.
// In memory that it knows they take the pixels as packed, and ROCm 6.0 also drops the pointer's
// offset in the allocation.
static hipError_t place_in_memory(const CUDA_MEMCPY3D *copy, struct cuda_volume *end,
                                  size_t pixel_size) {
    struct allocation found;
    TRY(front_find_allocation((const void *)end->device, &found));
    if (found.type != hipMemoryTypeUnregistered) {
        end->device = (HIP_MAJOR < 7 ? (CUdeviceptr)found.start : end->device) + end->x;
        end->x = 0;
        end->pitch = copy->width;
        end->height = copy->height;
    }
    end->device -= end->device % size_min(pixel_size, sizeof(uint32_t));
    end->pitch -= end->pitch % pixel_size;
    return hipSuccess;
}

hipError_t front_translate_array_copy(CUDA_MEMCPY3D *copy) {
    struct cuda_volume *ends[] = {&copy->to, &copy->from};
    size_t pixel_size = 1;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        TRY(ends[i]->array != NULL ? place_in_array(copy, ends[i], &pixel_size) : hipSuccess);
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        TRY(ends[i]->array == NULL ? place_in_memory(copy, ends[i], pixel_size) : hipSuccess);
    }
    return hipSuccess;
}
