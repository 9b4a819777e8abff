// Host functions, which run in their stream's order and may not call the driver.
#include "test/drivers/cuda/stream.h"

#include <stdlib.h>

struct host_function {
    struct operation operation;
    CUhostFn function;
    void *data;
};

static CUresult run_host_function(struct operation *operation) {
    const struct host_function *host = (const struct host_function *)operation;
    is_in_host_function = true;
    host->function(host->data);
    is_in_host_function = false;
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    ENTER(cuLaunchHostFunc, NEEDS_CONTEXT);
    REQUIRE(function != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(stream_resolve(&stream));
    struct host_function *host = malloc(sizeof *host);
    REQUIRE(host != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *host = (struct host_function){{.run = run_host_function}, function, data};
    return stream_submit(stream, &host->operation);
}
