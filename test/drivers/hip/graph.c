// The HIP front's graphs.
#include "test/drivers/hip/front.h"

hipError_t hipStreamBeginCapture(CUstream stream, int mode) {
    FORWARD_ON_DEVICE(cuStreamBeginCapture_v2(stream, mode));
}

hipError_t hipStreamIsCapturing(CUstream stream, int *status) {
    FORWARD_ON_DEVICE(cuStreamIsCapturing(stream, status));
}

hipError_t hipStreamEndCapture(CUstream stream, CUgraph *graph) {
    FORWARD_ON_DEVICE(cuStreamEndCapture(stream, graph));
}

hipError_t hipGraphCreate(CUgraph *graph, unsigned flags) {
    FORWARD_ON_DEVICE(cuGraphCreate(graph, flags));
}

hipError_t hipGraphDestroy(CUgraph graph) {
    FORWARD(cuGraphDestroy(graph));
}

hipError_t hipGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                        unsigned long long flags) {
    FORWARD_ON_DEVICE(cuGraphInstantiateWithFlags(executable, graph, flags));
}

hipError_t hipGraphExecDestroy(CUgraphExec executable) {
    FORWARD(cuGraphExecDestroy(executable));
}

hipError_t hipGraphLaunch(CUgraphExec executable, CUstream stream) {
    FORWARD_ON_DEVICE(cuGraphLaunch(executable, stream));
}
