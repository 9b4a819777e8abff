// The main function of a SYCL program that runs the case that its first argument names.
#ifndef YOKE_RIG_INTEL_PROGRAM_H
#define YOKE_RIG_INTEL_PROGRAM_H

#include <sycl/sycl.hpp>

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

using cases = std::map<std::string, void (*)(sycl::queue &)>;

inline void require(bool condition, const char *complaint) {
    if (!condition) {
        throw std::runtime_error(complaint);
    }
}

inline int run_case(int count, char **arguments, const cases &known) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    require(count == 2 && known.count(arguments[1]), "name one case");
    sycl::queue queue(sycl::property::queue::in_order{});
    std::printf("devices in the context: %zu\n", queue.get_context().get_devices().size());
    known.at(arguments[1])(queue);
    queue.wait_and_throw();
    std::puts("end of main");
    return 0;
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}

#endif
