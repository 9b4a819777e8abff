// Built for oneAPI's AddressSanitizer for devices. Given an argument, its kernel writes past a
// block.
#include <sycl/sycl.hpp>

#include <iostream>

int main(int count, char **) {
    constexpr size_t length = 64;
    sycl::queue queue;
    int *values = sycl::malloc_device<int>(length, queue);
    size_t offset = count > 1;
    queue.parallel_for(length, [=](sycl::id<1> i) { values[i + offset] = 1; }).wait_and_throw();
    sycl::free(values, queue);
    std::cerr << "end of main\n";
}
