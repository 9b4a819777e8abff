// The commands whose calls differ from HIP's.
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "util/folding.h"

// Every device with clusters takes this many groups in one without being asked.
#define PORTABLE_CLUSTER_SIZE 8

int binding_classify(const void *address, struct memory_block *block) {
    int type = 0;
    int is_managed = 0;
    int id = 0;
    block->type = UR_USM_TYPE_UNKNOWN;
    int status = driver.pointer_attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
    if (status == DRIVER_INVALID_VALUE || (status == DRIVER_SUCCESS && type == 0)) {
        return DRIVER_SUCCESS;
    }
    if (status == DRIVER_SUCCESS) {
        status = driver.pointer_attribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
    }
    if (status == DRIVER_SUCCESS) {
        status = driver.pointer_attribute(&id, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
    }
    block->type = is_managed                   ? UR_USM_TYPE_SHARED
                  : type == DRIVER_MEMORY_HOST ? UR_USM_TYPE_HOST
                                               : UR_USM_TYPE_DEVICE;
    block->device = device_with_id(id);
    return status;
}

int binding_allocation_size(const void *address, size_t *size) {
    return driver.pointer_attribute(size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address);
}

int binding_copy(void *to, const void *from, size_t size, struct driver_stream *stream) {
    return cuda.cuMemcpyAsync(to, from, size, stream);
}

int binding_copy_2d(const struct copy *copy, struct driver_stream *stream) {
    CUDA_MEMCPY2D request = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = copy->from.pointer,
        .srcPitch = copy->from.row_pitch,
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = copy->to.pointer,
        .dstPitch = copy->to.row_pitch,
        .WidthInBytes = copy->width,
        .Height = copy->height,
    };
    return cuda.cuMemcpy2DAsync_v2(&request, stream);
}

static int type_of(const struct volume_end *end) {
    return end->array != NULL ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED;
}

int binding_copy_3d(const struct volume_copy *copy, struct driver_stream *stream) {
    CUDA_MEMCPY3D request = VOLUME_REQUEST(copy, type_of(&copy->to), type_of(&copy->from));
    return cuda.cuMemcpy3DAsync_v2(&request, stream);
}

int binding_set_2d(void *to, size_t pitch, uint32_t value, size_t element_size, size_t width,
                   size_t height, struct driver_stream *stream) {
    switch (element_size) {
    case 1:
        return cuda.cuMemsetD2D8Async(to, pitch, (unsigned char)value, width, height, stream);
    case 2:
        return cuda.cuMemsetD2D16Async(to, pitch, (unsigned short)value, width, height, stream);
    default:
        return cuda.cuMemsetD2D32Async(to, pitch, value, width, height, stream);
    }
}

static CUmemLocation location_of(int location) {
    return location == DRIVER_HOST_LOCATION
               ? (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST, 0}
               : (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, location};
}

int binding_prefetch(const void *memory, size_t size, int location, struct driver_stream *stream) {
    if (cuda.cuMemPrefetchAsync_v2 != NULL) {
        return cuda.cuMemPrefetchAsync_v2(memory, size, location_of(location), 0, stream);
    }
    return cuda.cuMemPrefetchAsync != NULL ? cuda.cuMemPrefetchAsync(memory, size, location, stream)
                                           : DRIVER_NOT_SUPPORTED;
}

int binding_advise(const void *memory, size_t size, int advice, int location) {
    if (cuda.cuMemAdvise_v2 != NULL) {
        return cuda.cuMemAdvise_v2(memory, size, advice, location_of(location));
    }
    return cuda.cuMemAdvise != NULL ? cuda.cuMemAdvise(memory, size, advice, location)
                                    : DRIVER_NOT_SUPPORTED;
}

int binding_allow_local_memory(struct driver_function *function, size_t bytes) {
    return cuda.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   (int)bytes);
}

FOLDED int binding_launch_with_attributes(struct driver_function *function,
                                          const struct launch *launch,
                                          struct driver_stream *stream) {
    const uint32_t *cluster = launch->cluster_size;
    if ((uint64_t)cluster[0] * cluster[1] * cluster[2] > PORTABLE_CLUSTER_SIZE) {
        int status = cuda.cuFuncSetAttribute(
            function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, true);
        if (status != DRIVER_SUCCESS) {
            return status;
        }
    }
    // Set one by one, since most launches have none and an attribute is large.
    CUlaunchAttribute attributes[2];
    unsigned count = 0;
    if (cluster[0] != 0) {
        attributes[count++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                {.clusterDim = {cluster[0], cluster[1], cluster[2]}}};
    }
    if (launch->cooperative) {
        attributes[count++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = true}};
    }
    CUlaunchConfig config = {
        .gridDimX = launch->group_count[0],
        .gridDimY = launch->group_count[1],
        .gridDimZ = launch->group_count[2],
        .blockDimX = launch->group_size[0],
        .blockDimY = launch->group_size[1],
        .blockDimZ = launch->group_size[2],
        .sharedMemBytes = launch->local_bytes,
        .hStream = stream,
        .attrs = attributes,
        .numAttrs = count,
    };
    return cuda.cuLaunchKernelEx(&config, function, launch->values, NULL);
}
