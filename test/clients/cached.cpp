// A kernel for libsycl's persistent cache to keep.
#include <cstdio>
#include <sycl/sycl.hpp>

int main() {
    sycl::queue queue;
    int *word = sycl::malloc_shared<int>(1, queue);
    *word = 0;
    queue.single_task([=] { *word = 42; }).wait();
    std::printf("the answer is %d\n", *word);
    sycl::free(word, queue);
}
