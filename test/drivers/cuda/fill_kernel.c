#include "test/drivers/cuda/fill_kernel.h"

#include "adapters/stream/fill_request.h"
#include "test/drivers/cuda/memory.h"

#include <string.h>

bool is_fill_kernel(CUfunction function) {
    return function->kernel == NULL && strcmp(function->name, FILL_KERNEL_NAME) == 0 &&
           function->parameter_bytes == sizeof(struct fill_request);
}

CUresult fill_kernel_run(const void *arguments) {
    struct fill_request request;
    memcpy(&request, arguments, sizeof request);
    REQUIRE(request.period > 0 && request.period <= FILL_MAX_PERIOD &&
                request.width % request.period == 0,
            CUDA_ERROR_ILLEGAL_ADDRESS);
    struct span span;
    pthread_mutex_lock(&simulator.lock);
    CUresult result =
        memory_resolve(request.to, (request.height - 1) * request.pitch + request.width, &span);
    pthread_mutex_unlock(&simulator.lock);
    REQUIRE(result == CUDA_SUCCESS &&
                (span.kind != MEMORY_PAGEABLE || simulator.configuration.pageable_access),
            CUDA_ERROR_ILLEGAL_ADDRESS);
    // By vectors, as the kernel does, so that a tile that does not repeat its pattern shows.
    for (size_t row = 0; row < request.height; row++) {
        for (size_t done = 0; done < request.width; done += FILL_VECTOR_BYTES) {
            memcpy(span.bytes + row * request.pitch + done, request.tile + done % request.period,
                   size_min(FILL_VECTOR_BYTES, request.width - done));
        }
    }
    return CUDA_SUCCESS;
}
