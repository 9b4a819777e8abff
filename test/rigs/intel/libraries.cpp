// oneMKL and oneDNN, which know a platform by its name, and bring modules that they build
// themselves.
#include "program.h"

#include <dnnl_sycl.hpp>
#include <oneapi/mkl/blas.hpp>

namespace {

constexpr int side = 64;

struct matrix {
    sycl::queue &queue;
    float *values = sycl::malloc_device<float>(side * side, queue);

    explicit matrix(sycl::queue &owner) : queue(owner) {
        queue.fill(values, 1.0F, side * side);
    }
    matrix(const matrix &) = delete;
    ~matrix() {
        sycl::free(values, queue);
    }
};

void multiply_with_onemkl(sycl::queue &queue) {
    matrix left(queue), right(queue), product(queue);
    const auto plain = oneapi::mkl::transpose::nontrans;
    oneapi::mkl::blas::row_major::gemm(queue, plain, plain, side, side, side, 1.0F, left.values,
                                       side, right.values, side, 0.0F, product.values, side)
        .wait_and_throw();
}

void multiply_with_onednn(sycl::queue &queue) {
    namespace interop = dnnl::sycl_interop;
    matrix left(queue), right(queue), product(queue);
    dnnl::engine engine = interop::make_engine(queue.get_device(), queue.get_context());
    dnnl::stream stream = interop::make_stream(engine, queue);
    dnnl::memory::desc shape({side, side}, dnnl::memory::data_type::f32,
                             dnnl::memory::format_tag::ab);
    auto wrap = [&](const matrix &operand) {
        return interop::make_memory(shape, engine, interop::memory_kind::usm, operand.values);
    };
    dnnl::matmul({engine, shape, shape, shape})
        .execute(stream, {{DNNL_ARG_SRC, wrap(left)},
                          {DNNL_ARG_WEIGHTS, wrap(right)},
                          {DNNL_ARG_DST, wrap(product)}});
    stream.wait();
}

template <void (*multiply)(sycl::queue &)> void on_each_device(sycl::queue &first) {
    for (const sycl::device &device : first.get_context().get_devices()) {
        sycl::queue queue(first.get_context(), device, sycl::property::queue::in_order());
        multiply(queue);
    }
}

} // namespace

int main(int count, char **arguments) {
    return run_case(count, arguments,
                    {
                        {"onemkl", on_each_device<multiply_with_onemkl>},
                        {"onednn", on_each_device<multiply_with_onednn>},
                    });
}
