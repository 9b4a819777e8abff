// The HIP front's streams and events.
#include "test/drivers/hip/front.h"

// hipEventDisableSystemFence, hipEventReleaseToDevice and hipEventReleaseToSystem.
#define AMD_EVENT_FLAGS 0xE0000000U

// HIP has three priorities, and the normal one is in the middle.
#define LEAST_PRIORITY 1
#define GREATEST_PRIORITY (-1)

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    TRY(front_start());
    if (least != NULL) {
        *least = LEAST_PRIORITY;
    }
    if (greatest != NULL) {
        *greatest = GREATEST_PRIORITY;
    }
    return hipSuccess;
}

hipError_t hipStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    FORWARD_ON_DEVICE(cuStreamCreateWithPriority(stream, flags, priority - LEAST_PRIORITY));
}

hipError_t hipStreamDestroy(CUstream stream) {
    FORWARD(cuStreamDestroy_v2(stream));
}

// Only the null stream depends on the thread's device.
static hipError_t enter_stream(CUstream stream) {
    return stream == NULL ? front_enter_device() : front_start();
}

hipError_t hipStreamQuery(CUstream stream) {
    TRY(enter_stream(stream));
    return front_translate(cuda.cuStreamQuery(stream));
}

hipError_t hipStreamSynchronize(CUstream stream) {
    TRY(enter_stream(stream));
    return front_translate(cuda.cuStreamSynchronize(stream));
}

hipError_t hipStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    TRY(enter_stream(stream));
    return front_translate(cuda.cuStreamWaitEvent(stream, event, flags));
}

hipError_t hipLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    FORWARD_ON_DEVICE(cuLaunchHostFunc(stream, function, data));
}

hipError_t hipStreamIsCapturing(CUstream stream, int *status) {
    FORWARD_ON_DEVICE(cuStreamIsCapturing(stream, status));
}

hipError_t hipThreadExchangeStreamCaptureMode(int *mode) {
    FORWARD(cuThreadExchangeStreamCaptureMode(mode));
}

hipError_t hipEventCreateWithFlags(CUevent *event, unsigned flags) {
    FORWARD_ON_DEVICE(cuEventCreate(event, flags & ~AMD_EVENT_FLAGS));
}

hipError_t hipEventDestroy(CUevent event) {
    FORWARD(cuEventDestroy_v2(event));
}

hipError_t hipEventRecord(CUevent event, CUstream stream) {
    TRY(enter_stream(stream));
    return front_translate(cuda.cuEventRecord(event, stream));
}

// AMD's kernels print as they run, so their output is out once they have ended.
hipError_t hipEventQuery(CUevent event) {
    TRY(front_start());
    TRY(front_translate(cuda.cuEventQuery(event)));
    return front_translate(cuda.cuEventSynchronize(event));
}

hipError_t hipEventSynchronize(CUevent event) {
    FORWARD(cuEventSynchronize(event));
}

hipError_t hipEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    FORWARD(cuEventElapsedTime(milliseconds, start, end));
}
