// The commands whose calls differ from CUDA's.
#include "adapters/hip/calls.h"
#include "adapters/stream/binding.h"

int binding_copy(void *to, const void *from, size_t size, struct driver_stream *stream) {
    return hip.hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream);
}

int binding_copy_2d(const struct copy *copy, struct driver_stream *stream) {
    return hip.hipMemcpy2DAsync(copy->to.pointer, copy->to.row_pitch, copy->from.pointer,
                                copy->from.row_pitch, copy->width, copy->height, hipMemcpyDefault,
                                stream);
}

int binding_copy_3d(const struct copy *copy, struct driver_stream *stream) {
    HIP_MEMCPY3D request = VOLUME_REQUEST(copy, hipMemoryTypeUnified);
    return hip.hipDrvMemcpy3DAsync(&request, stream);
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
