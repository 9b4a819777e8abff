// A SYCL program. It makes two mistakes when its argument is "wrong", and otherwise does what a
// strict reading of the specification forbids although SYCL allows it.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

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

// libsycl keeps contexts apart itself, except in a barrier.
static void mix_contexts(sycl::queue &queue) {
    sycl::queue stranger(sycl::context(queue.get_device()), queue.get_device());
    sycl::buffer<int> buffer(16);
    int *pinned = sycl::malloc_host<int>(16, stranger);
    int *own = sycl::malloc_device<int>(16, queue);
    sycl::event foreign = stranger.memset(pinned, 0, 16 * sizeof *pinned);
    queue.copy(pinned, own, 16, foreign).wait();
    queue.single_task(foreign, [=] { *own = 1; }).wait();
    for (sycl::queue each : {stranger, queue}) {
        each.submit([&](sycl::handler &handler) {
            sycl::accessor numbers(buffer, handler);
            handler.single_task([=] { numbers[0] = 1; });
        });
    }
    // Or libsycl's own thread may still be making the kernel while exit destroys the driver.
    queue.wait();
    queue.ext_oneapi_submit_barrier({stranger.single_task([] {})}).wait();
    sycl::free(own, queue);
    sycl::free(pinned, stranger);
}

// Before libsycl does, and without its callback.
static void start_loader_with(const char *layer) {
    void *config = nullptr;
    ((int (*)(void **))dlsym(RTLD_DEFAULT, "urLoaderConfigCreate"))(&config);
    ((int (*)(void *, const char *))dlsym(RTLD_DEFAULT, "urLoaderConfigEnableLayer"))(config,
                                                                                      layer);
    ((int (*)(int, void *))dlsym(RTLD_DEFAULT, "urLoaderInit"))(0, config);
}

// All that libsycl has is then listed as leaked.
static void tear_down_early() {
    ((int (*)())dlsym(RTLD_DEFAULT, "urLoaderTearDown"))();
    std::_Exit(0);
}

int main(int count, char **arguments) {
    if (const char *layer = std::getenv("LAYER_IN_OWN_CONFIG")) {
        start_loader_with(layer);
    }
    sycl::queue queue;
    if (count > 1 && arguments[1] == std::string("mix_contexts")) {
        mix_contexts(queue);
    } else if (count > 1 && arguments[1] == std::string("keep_adapters")) {
        tear_down_early();
    } else if (count > 1) {
        capture_freed_pointer(queue);
        leak_memory(queue);
    } else {
        stay_within_sycl(queue);
    }
    std::puts("done");
}
