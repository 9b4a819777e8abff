// The raw CUDA driver, used as well as a careful programmer would.
#include "tools/bench/cuda_driver.h"
#include "tools/bench/implementation.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 256,
    REUSED_EVENTS = 2,
};

static const char source[] =
    "extern \"C\" __global__ void bump(unsigned *counter, unsigned step, float, void *) {\n"
    "    *counter += step;\n"
    "}\n"
    "extern \"C\" __global__ void mark(unsigned *cells, unsigned step, unsigned width,\n"
    "                                 unsigned height) {\n"
    "    size_t x = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    size_t y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    size_t z = blockIdx.z * blockDim.z + threadIdx.z;\n"
    "    cells[(z * height + y) * width + x] += step;\n"
    "}\n"
    "extern \"C\" __global__ void saxpy(size_t count, float a, const float *x, float *y) {\n"
    "    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < count) y[i] += a * x[i];\n"
    "}\n";

struct raw {
    struct implementation base;
    struct cuda_driver cuda;
    void *module;
    void *bump;
    void *saxpy;
    void *streams[STREAM_COUNT + 1];
    void *events[REUSED_EVENTS];
    size_t events_used;
    void *graph;
    void *executable;
};

static ur_result_t enter_thread(struct implementation *self) {
    struct cuda_driver *cuda = &((struct raw *)self)->cuda;
    return cuda_check(cuda->cuCtxSetCurrent(cuda->context));
}

static ur_result_t allocate(struct implementation *self, ur_usm_type_t type, size_t size,
                            void **memory) {
    struct cuda_driver *cuda = &((struct raw *)self)->cuda;
    return cuda_check(type == UR_USM_TYPE_HOST ? cuda->cuMemAllocHost(memory, size)
                                               : cuda->cuMemAlloc(memory, size));
}

static ur_result_t release(struct implementation *self, ur_usm_type_t type, void *memory) {
    struct cuda_driver *cuda = &((struct raw *)self)->cuda;
    return cuda_check(type == UR_USM_TYPE_HOST ? cuda->cuMemFreeHost(memory)
                                               : cuda->cuMemFree(memory));
}

static ur_result_t finish(struct implementation *self, int stream) {
    struct raw *raw = (struct raw *)self;
    return cuda_check(raw->cuda.cuStreamSynchronize(raw->streams[stream]));
}

static ur_result_t copy(struct implementation *self, void *to, const void *from, size_t size) {
    struct raw *raw = (struct raw *)self;
    TRY(cuda_check(raw->cuda.cuMemcpyAsync(to, from, size, raw->streams[0])));
    return finish(self, 0);
}

static ur_result_t fill(struct implementation *self, void *to, const void *pattern,
                        size_t pattern_size, size_t size) {
    struct raw *raw = (struct raw *)self;
    unsigned word = 0;
    memcpy(&word, pattern, size_min(pattern_size, sizeof word));
    return cuda_check(raw->cuda.cuMemsetD32Async(to, word, size / sizeof word, raw->streams[0]));
}

static ur_result_t saxpy(struct implementation *self, size_t count, float a, const float *x,
                         float *y) {
    struct raw *raw = (struct raw *)self;
    void *arguments[] = {&count, &a, &x, &y};
    return cuda_check(raw->cuda.cuLaunchKernel(raw->saxpy, (unsigned)divide_up(count, BLOCK_SIZE),
                                               1, 1, BLOCK_SIZE, 1, 1, 0, raw->streams[0],
                                               arguments, NULL));
}

// A stream keeps its launches in order, so a chain needs only the records.
static ur_result_t launch(struct implementation *self, int stream, enum launch_mode mode,
                          uint32_t *counter, uint32_t step) {
    struct raw *raw = (struct raw *)self;
    float third = 0;
    void *arguments[] = {&counter, &step, &third, &counter};
    TRY(cuda_check(raw->cuda.cuLaunchKernel(raw->bump, 1, 1, 1, 1, 1, 1, 0, raw->streams[stream],
                                            arguments, NULL)));
    if (mode == LAUNCH_BARE || mode == LAUNCH_CARRYING) {
        return UR_RESULT_SUCCESS;
    }
    void *event = raw->events[raw->events_used++ % REUSED_EVENTS];
    return cuda_check(raw->cuda.cuEventRecord(event, raw->streams[stream]));
}

static ur_result_t record(struct implementation *self, uint32_t *counter, uint32_t step) {
    struct raw *raw = (struct raw *)self;
    TRY(cuda_check(raw->cuda.cuStreamBeginCapture(raw->streams[0], CUDA_CAPTURE_RELAXED)));
    for (int i = 0; i < RECORDED_LAUNCHES; i++) {
        TRY(launch(self, 0, LAUNCH_BARE, counter, step));
    }
    TRY(cuda_check(raw->cuda.cuStreamEndCapture(raw->streams[0], &raw->graph)));
    return cuda_check(raw->cuda.cuGraphInstantiateWithFlags(&raw->executable, raw->graph, 0));
}

static ur_result_t replay(struct implementation *self) {
    struct raw *raw = (struct raw *)self;
    return cuda_check(raw->cuda.cuGraphLaunch(raw->executable, raw->streams[0]));
}

static void destroy(struct implementation *self) {
    struct raw *raw = (struct raw *)self;
    if (raw->executable) {
        raw->cuda.cuGraphExecDestroy(raw->executable);
    }
    if (raw->graph) {
        raw->cuda.cuGraphDestroy(raw->graph);
    }
    for (size_t i = 0; i < COUNT_OF(raw->streams) && raw->streams[i]; i++) {
        raw->cuda.cuStreamDestroy(raw->streams[i]);
    }
    for (size_t i = 0; i < COUNT_OF(raw->events) && raw->events[i]; i++) {
        raw->cuda.cuEventDestroy(raw->events[i]);
    }
    if (raw->module) {
        raw->cuda.cuModuleUnload(raw->module);
    }
    free(raw);
}

ur_result_t implementation_open_cuda(ur_device_handle_t device, struct text *cubin,
                                     struct implementation **implementation) {
    struct raw *raw = calloc(1, sizeof *raw);
    if (!raw) {
        return fail_out_of_memory();
    }
    raw->base = (struct implementation){
        .name = "driver",
        .library = "libcuda.so.1",
        .enter_thread = enter_thread,
        .allocate = allocate,
        .free = release,
        .copy = copy,
        .fill = fill,
        .saxpy = saxpy,
        .launch = launch,
        .carries_arguments = true,
        .record = record,
        .replay = replay,
        .finish = finish,
        .destroy = destroy,
        .widest_pattern = sizeof(unsigned),
    };
    *implementation = &raw->base;
    struct cuda_driver *cuda = &raw->cuda;
    TRY(cuda_driver_open(cuda, device));
    TRY(cuda_driver_compile(cuda, source, cubin));
    TRY(cuda_check(cuda->cuModuleLoadData(&raw->module, cubin->data)));
    TRY(cuda_check(cuda->cuModuleGetFunction(&raw->bump, raw->module, "bump")));
    TRY(cuda_check(cuda->cuModuleGetFunction(&raw->saxpy, raw->module, "saxpy")));
    for (size_t i = 0; i < COUNT_OF(raw->streams); i++) {
        TRY(cuda_check(cuda->cuStreamCreate(&raw->streams[i], CUDA_STREAM_NON_BLOCKING)));
    }
    for (size_t i = 0; i < COUNT_OF(raw->events); i++) {
        TRY(cuda_check(cuda->cuEventCreate(&raw->events[i], CUDA_EVENT_DISABLE_TIMING)));
    }
    return UR_RESULT_SUCCESS;
}
