// The commands whose calls differ from CUDA's.
#include "adapters/hip/calls.h"

// hipPointerGetAttribute fails on pageable memory, and in ROCm 6.0 crashes on it.
int binding_classify(const void *address, struct memory_block *block) {
    hipPointerAttribute_t attributes = {0};
    int status = hip.hipPointerGetAttributes(&attributes, address);
    block->type = attributes.type == hipMemoryTypeUnregistered ? UR_USM_TYPE_UNKNOWN
                  : attributes.isManaged                       ? UR_USM_TYPE_SHARED
                  : attributes.type == DRIVER_MEMORY_HOST      ? UR_USM_TYPE_HOST
                                                               : UR_USM_TYPE_DEVICE;
    block->device = device_with_id(attributes.device);
    return status;
}

// hipPointerGetAttribute gives a size in 32 bits.
int binding_allocation_size(const void *address, size_t *size) {
    return hip.hipMemPtrGetInfo((void *)address, size);
}

int binding_copy(void *to, const void *from, size_t size, struct driver_stream *stream) {
    return hip.hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream);
}

// Rows and slices get their memory's type by name. Left to find it out, ROCm 6.0 counts the offset
// into pinned or managed memory twice. HIP copies all memory that it knows as it does a device's,
// and looks for itself at what is called the host's.
static bool counts_as_device(ur_usm_type_t type) {
    return type != UR_USM_TYPE_UNKNOWN;
}

int binding_copy_2d(const struct copy *copy, struct driver_stream *stream) {
    static const int directions[2][2] = {{hipMemcpyHostToHost, hipMemcpyHostToDevice},
                                         {hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice}};
    int direction = directions[counts_as_device(copy->from.type)][counts_as_device(copy->to.type)];
    return hip.hipMemcpy2DAsync(copy->to.pointer, copy->to.row_pitch, copy->from.pointer,
                                copy->from.row_pitch, copy->width, copy->height, direction, stream);
}

static int type_of(const struct volume_end *end) {
    return end->array != NULL            ? hipMemoryTypeArray
           : counts_as_device(end->type) ? hipMemoryTypeDevice
                                         : DRIVER_MEMORY_HOST;
}

// Between an array and memory that it knows, ROCm 6.0 ignores how far into its allocation the
// pointer is. It does heed an offset.
static int count_from_allocation(struct volume_end *end) {
    struct memory_block block;
    int status = binding_classify(end->pointer, &block);
    if (status != DRIVER_SUCCESS || block.type == UR_USM_TYPE_UNKNOWN) {
        return status;
    }
    char *start = end->pointer;
    status = driver.pointer_attribute((void *)&start, DRIVER_POINTER_START, end->pointer);
    end->at[0] += (size_t)((char *)end->pointer - start);
    end->pointer = start;
    return status;
}

int binding_copy_3d(const struct volume_copy *given, struct driver_stream *stream) {
    struct volume_copy copy = *given;
    int status = DRIVER_SUCCESS;
    if ((copy.to.array == NULL) != (copy.from.array == NULL)) {
        status = count_from_allocation(copy.to.array == NULL ? &copy.to : &copy.from);
    }
    HIP_MEMCPY3D request = VOLUME_REQUEST(&copy, type_of(&copy.to), type_of(&copy.from));
    return status == DRIVER_SUCCESS ? hip.hipDrvMemcpy3DAsync(&request, stream) : status;
}

int binding_set_2d(void *to, size_t pitch, uint32_t value, size_t element_size, size_t width,
                   size_t height, struct driver_stream *stream) {
    return hip.hipMemset2DAsync(to, pitch, (int)value, width * element_size, height, stream);
}

int binding_prefetch(const void *memory, size_t size, int location, struct driver_stream *stream) {
    return hip.hipMemPrefetchAsync(memory, size, location, stream);
}

int binding_advise(const void *memory, size_t size, int advice, int location) {
    return hip.hipMemAdvise(memory, size, advice, location);
}

// HIP's kernels start with all the local memory that there is, and its devices have no clusters.

int binding_allow_local_memory(struct driver_function *function, size_t bytes) {
    (void)function;
    (void)bytes;
    return DRIVER_NOT_SUPPORTED;
}

int binding_launch_with_attributes(struct driver_function *function, const struct launch *launch,
                                   struct driver_stream *stream) {
    (void)function;
    (void)launch;
    (void)stream;
    return DRIVER_NOT_SUPPORTED;
}
