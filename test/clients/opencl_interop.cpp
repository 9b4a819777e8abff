// OpenCL's objects going into SYCL and coming out of it.
#define CL_TARGET_OPENCL_VERSION 300
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

static constexpr auto opencl = sycl::backend::opencl;
static constexpr size_t count = 256, bytes = count * sizeof(int);

int main() {
    sycl::queue first;
    cl_context native_context = sycl::get_native<opencl>(first.get_context());
    cl_device_id device = sycl::get_native<opencl>(first.get_device());
    cl_command_queue native_queue =
        clCreateCommandQueueWithProperties(native_context, device, nullptr, nullptr);
    std::vector<int> values(count, 1);
    cl_mem memory =
        clCreateBuffer(native_context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
    const char *source = "kernel void triple(global int *v) { v[get_global_id(0)] *= 3; }";
    cl_program program = clCreateProgramWithSource(native_context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    cl_kernel triple = clCreateKernel(program, "triple", nullptr);

    sycl::context context = sycl::make_context<opencl>(native_context);
    sycl::queue queue = sycl::make_queue<opencl>(native_queue, context);
    sycl::kernel kernel = sycl::make_kernel<opencl>(triple, context);
    {
        sycl::buffer<int> buffer = sycl::make_buffer<opencl, int>(memory, context);
        sycl::buffer<int> own(count);
        queue.submit([&](sycl::handler &handler) {
            handler.set_arg(0, buffer.get_access(handler));
            handler.parallel_for(sycl::range<1>(count), kernel);
        });
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor target(own, handler, sycl::write_only);
            handler.host_task([=](sycl::interop_handle handle) {
                const int four = 4;
                cl_command_queue inner = handle.get_native_queue<opencl>();
                clEnqueueFillBuffer(inner, handle.get_native_mem<opencl>(target)[0], &four,
                                    sizeof four, 0, bytes, 0, nullptr, nullptr);
                clFinish(inner);
            });
        });
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor sum(buffer, handler);
            sycl::accessor term(own, handler, sycl::read_only);
            handler.parallel_for(count, [=](sycl::id<1> i) { sum[i] += term[i]; });
        });
    }
    // The buffer's destructor has waited for its work. Now the kernel gets the cl_mem itself.
    queue.submit([&](sycl::handler &handler) {
        handler.set_arg(0, memory);
        handler.parallel_for(sycl::range<1>(count), kernel);
    });
    cl_event read;
    clEnqueueReadBuffer(native_queue, memory, CL_FALSE, 0, bytes, values.data(), 0, nullptr, &read);
    sycl::make_event<opencl>({read}, context).wait();
    if (values != std::vector<int>(count, 21)) {
        std::printf("the first value is %d, not 21\n", values[0]);
        return 1;
    }
    std::puts("all checks passed");
}
