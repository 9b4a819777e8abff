// A SYCL program. It makes two mistakes when it has an argument, and otherwise does what a strict
// reading of the specification forbids although SYCL allows it.
#include <sycl/sycl.hpp>

#include <cstdio>

static void capture_freed_pointer(sycl::queue &queue) {
    int *freed = sycl::malloc_device<int>(100, queue);
    int *flag = sycl::malloc_shared<int>(1, queue);
    *flag = 0;
    sycl::free(freed, queue);
    queue.single_task([=] { *flag = *flag ? *freed : 0; }).wait();
    sycl::free(flag, queue);
}

static void leak_memory(sycl::queue &queue) {
    for (int i = 0; i < 3; i++) {
        queue.memset(sycl::malloc_device(1000, queue), 0, 1000).wait();
    }
}

static void stay_within_sycl(sycl::queue &queue) {
    int *shared = sycl::malloc_shared<int>(16, queue);
    queue.prefetch(shared, 0).wait();
    queue.mem_advise(shared, 0, 0).wait();
    sycl::free(shared, queue);
    if (sycl::get_pointer_type(shared, queue.get_context()) != sycl::usm::alloc::unknown) {
        std::puts("freed memory still has a type");
    }
    sycl::device device = queue.get_device();
    if (device.get_info<sycl::info::device::partition_max_sub_devices>() > 1) {
        constexpr auto equally = sycl::info::partition_property::partition_equally;
        for (const sycl::device &part : device.create_sub_devices<equally>(1)) {
            sycl::queue(sycl::context(part), part).ext_oneapi_submit_barrier().wait();
        }
    }
}

int main(int count, char **) {
    sycl::queue queue;
    if (count > 1) {
        capture_freed_pointer(queue);
        leak_memory(queue);
    } else {
        stay_within_sycl(queue);
    }
    std::puts("done");
}
