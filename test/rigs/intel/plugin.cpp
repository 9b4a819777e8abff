// A library that a process opens late, as Python opens an extension. It brings libsycl with it.
#include <sycl/sycl.hpp>

#include <cstdio>

// Runs a kernel on each device, and prints its platform.
extern "C" void use_sycl() {
    for (const sycl::device &device : sycl::device::get_devices()) {
        sycl::queue(device).single_task([] {}).wait_and_throw();
        std::printf("SYCL: %s\n",
                    device.get_platform().get_info<sycl::info::platform::name>().c_str());
    }
    std::fflush(stdout);
}
