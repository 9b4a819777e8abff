// The baselines that CUB has, for `yoke bench kernels --cub`. Only nvcc can build them:
//
//     nvcc -O3 -arch=native -shared -Xcompiler -fPIC -I. -o cub.so tools/bench/kernels_cub.cu
#include "tools/bench/kernels_cub.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

struct is_negative {
    const double *x;
    __device__ bool operator()(int32_t i) const {
        return x[i] < 0;
    }
};

template <class T> int scan(cub_call *call) {
    return cub::DeviceScan::ExclusiveSum(call->scratch, call->size, (const T *)call->array[1],
                                         (T *)call->array[0], call->n, (cudaStream_t)call->stream);
}

template <class T> int sort(cub_call *call) {
    cudaStream_t stream = (cudaStream_t)call->stream;
    cub::DoubleBuffer<T> keys((T *)call->array[0], (T *)call->array[2]);
    cub::DoubleBuffer<T> values((T *)call->array[1], (T *)call->array[3]);
    cudaError_t status = cub::DeviceRadixSort::SortPairs(call->scratch, call->size, keys, values,
                                                         call->n, 0, 8 * sizeof(T), stream);
    for (int i = 0; i < 2 && status == cudaSuccess && keys.selector != 0; i++) {
        status = cudaMemcpyAsync(call->array[i], call->array[2 + i], call->n * sizeof(T),
                                 cudaMemcpyDeviceToDevice, stream);
    }
    return status;
}

} // namespace

extern "C" int cub_INDEXLIST(cub_call *call) {
    return cub::DeviceSelect::If(call->scratch, call->size, thrust::counting_iterator<int32_t>(0),
                                 (int32_t *)call->array[0], call->count, call->n,
                                 is_negative{(const double *)call->array[1]},
                                 (cudaStream_t)call->stream);
}

extern "C" int cub_SCAN(cub_call *call) {
    return scan<double>(call);
}

extern "C" int cub_SCAN_32(cub_call *call) {
    return scan<uint32_t>(call);
}

extern "C" int cub_SORTPAIRS(cub_call *call) {
    return sort<double>(call);
}

extern "C" int cub_SORTPAIRS_32(cub_call *call) {
    return sort<uint32_t>(call);
}
