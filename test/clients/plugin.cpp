// A SYCL library, for programs that open libsycl late. Its one function gives 42.
#include <sycl/sycl.hpp>

extern "C" int find_answer() {
    sycl::queue queue;
    int answer = 6;
    {
        sycl::buffer<int> buffer(&answer, 1);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor value(buffer, handler);
            handler.single_task<class find_answer_kernel>([=] { value[0] *= 7; });
        });
    }
    return answer;
}
