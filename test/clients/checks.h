// Runs a client's checks, and prints a line for each.
#ifndef YOKE_CLIENTS_CHECKS_H
#define YOKE_CLIENTS_CHECKS_H

#include "excuse.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <exception>
#include <string>
#include <utility>
#include <vector>

using check_list = std::vector<std::pair<const char *, void (*)(sycl::queue &)>>;

// Thrown by a check of something that the device lacks.
struct absent {};

// Gives the program's exit status. With several queues, each line names its queue's order.
inline int run_checks(const check_list &checks, const std::vector<sycl::queue> &queues) {
    int failures = 0;
    for (sycl::queue queue : queues) {
        for (auto [name, check] : checks) {
            std::string title = name;
            if (queues.size() > 1) {
                title += queue.is_in_order() ? ", in-order" : ", out-of-order";
            }
            try {
                begin_check();
                check(queue);
                std::printf("ok: %s\n", title.c_str());
            } catch (absent) {
                std::printf("absent: %s\n", title.c_str());
            } catch (const std::exception &error) {
                std::printf("FAILED: %s: %s\n", title.c_str(), error.what());
                failures++;
            }
            std::fflush(stdout);
        }
    }
    std::puts(failures == 0 ? "all checks passed" : "some checks failed");
    return failures == 0 ? 0 : 1;
}

#endif
