// Plain SYCL whose time goes to the runtime. It runs the workloads that its arguments name, checks
// their results, and prints for each a line with its name and its median microseconds.
#include "excuse.h"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr size_t width = 256;
size_t divisor = 1; // --quick makes everything smaller.

void require(bool holds, const char *what) {
    if (!holds && !is_excused()) {
        std::fprintf(stderr, "wrong result: %s\n", what);
        std::exit(1);
    }
}

template <typename Work> double microseconds_of(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
}

template <unsigned Factor>
sycl::event stir(sycl::queue &queue, unsigned *data, unsigned salt, const sycl::event &before) {
    return queue.submit([&](sycl::handler &group) {
        if (!queue.is_in_order()) {
            group.depends_on(before);
        }
        group.parallel_for(sycl::nd_range<1>(width, 64), [=](sycl::nd_item<1> item) {
            data[item.get_global_id(0)] = data[item.get_global_id(0)] * Factor + salt;
        });
    });
}

// Three small kernels, each with a new argument and an event. Gives the time of one launch.
double launch_many(sycl::queue &queue, bool repeats) {
    static std::minstd_rand random;
    const unsigned count = 6000 / divisor;
    unsigned *data = sycl::malloc_device<unsigned>(width, queue);
    sycl::event last = queue.fill(data, 0u, width);
    last.wait();
    unsigned expected = 0;
    double time = microseconds_of([&] {
        for (unsigned i = 0; i < count; i++) {
            unsigned which = (repeats ? i : random()) % 3;
            last = (which == 0 ? stir<3> : which == 1 ? stir<5> : stir<7>)(queue, data, i, last);
            expected = expected * (3 + 2 * which) + i;
        }
        last.wait();
    });
    std::vector<unsigned> found(width);
    queue.copy(data, found.data(), width).wait();
    sycl::free(data, queue);
    require(found == std::vector<unsigned>(width, expected), "the launches");
    return time / count;
}

// Gives the time of one call of `turn`, which gets `width` words of zero and its own number. Those
// must leave `expected(turns, i)` in word i.
template <typename Turn, typename Expected>
double repeat(sycl::queue &queue, const char *what, Turn turn, Expected expected) {
    const unsigned turns = 2000 / divisor;
    unsigned *data = sycl::malloc_device<unsigned>(2 * width, queue);
    queue.fill(data, 0u, 2 * width).wait();
    double time = microseconds_of([&] {
        for (unsigned i = 0; i < turns; i++) {
            turn(data, i);
        }
        queue.wait();
    });
    std::vector<unsigned> found(width);
    queue.copy(data, found.data(), width).wait();
    sycl::free(data, queue);
    for (unsigned i = 0; i < width; i++) {
        require(found[i] == expected(turns, i), what);
    }
    return time / turns;
}

void add(sycl::queue &queue, unsigned *data, size_t count, unsigned amount) {
    queue.parallel_for(sycl::nd_range<1>(count, 16),
                       [=](sycl::nd_item<1> item) { data[item.get_global_id(0)] += amount; });
}

unsigned sum_below(unsigned count) {
    return count * (count - 1) / 2;
}

double wait_once_a_turn(sycl::queue &queue, unsigned launches) {
    auto turn = [&](unsigned *data, unsigned i) {
        for (unsigned launch = 0; launch < launches; launch++) {
            add(queue, data, width, i);
        }
        queue.wait();
    };
    return repeat(queue, "the turns", turn,
                  [&](unsigned turns, unsigned) { return launches * sum_below(turns); });
}

double launch_independently(sycl::queue &queue) {
    auto turn = [&](unsigned *data, unsigned i) {
        for (size_t first = 0; first < width; first += 16) {
            add(queue, data + first, 16, i);
        }
        queue.wait();
    };
    return repeat(queue, "the independent launches", turn,
                  [](unsigned turns, unsigned) { return sum_below(turns); });
}

double fill_and_copy(sycl::queue &queue) {
    auto turn = [&](unsigned *data, unsigned i) {
        queue.fill(data + width, i, width);
        add(queue, data + width, width, 1);
        queue.copy(data + width, data, width);
        add(queue, data, width, 2);
    };
    return repeat(queue, "the fills and copies", turn,
                  [](unsigned turns, unsigned) { return turns + 2; });
}

double reduce(sycl::queue &queue) {
    auto turn = [&](unsigned *data, unsigned) {
        add(queue, data + width, width, 1);
        queue.parallel_for(
            sycl::nd_range<1>(width, 64),
            sycl::reduction(data, sycl::plus<>(),
                            sycl::property::reduction::initialize_to_identity()),
            [=](sycl::nd_item<1> item, auto &sum) { sum += data[width + item.get_global_id(0)]; });
    };
    return repeat(queue, "the reductions", turn,
                  [](unsigned turns, unsigned i) { return i == 0 ? turns * width : 0; });
}

double use_buffer(sycl::queue &queue) {
    sycl::buffer<unsigned> buffer(width);
    auto turn = [&](unsigned *data, unsigned i) {
        queue.submit([&](sycl::handler &group) {
            sycl::accessor words(buffer, group, sycl::read_write);
            group.parallel_for(width, [=](sycl::id<1> at) {
                data[at] = words[at] = (i == 0 ? 0 : words[at]) + i;
            });
        });
    };
    return repeat(queue, "the buffer", turn,
                  [](unsigned turns, unsigned) { return sum_below(turns); });
}

// Gives the time to allocate 32 MiB, send it, change it, bring it back and free it.
double allocate_and_copy(sycl::queue &queue) {
    const size_t count = (8 << 20) / divisor;
    const unsigned rounds = 5;
    std::vector<unsigned> values(count, 1);
    double time = microseconds_of([&] {
        for (unsigned round = 0; round < rounds; round++) {
            unsigned *data = sycl::malloc_device<unsigned>(count, queue);
            queue.copy(values.data(), data, count);
            queue.parallel_for(count, [=](sycl::id<1> i) { data[i] += 2; });
            queue.copy(data, values.data(), count).wait();
            sycl::free(data, queue);
        }
    });
    require(values == std::vector<unsigned>(count, 1 + 2 * rounds), "the copies");
    return time / rounds;
}

// A kernel that fills half the device, and then another or a copy, with no order between them.
double run_pair(sycl::queue &queue, bool copies) {
    const size_t units = queue.get_device().get_info<sycl::info::device::max_compute_units>();
    const size_t items = std::max<size_t>(units / 2, 1) * 256;
    const size_t count = std::max((16 << 20) / divisor, items);
    const unsigned steps = 400000 / divisor;
    unsigned *first = sycl::malloc_device<unsigned>(items, queue);
    unsigned *second = sycl::malloc_device<unsigned>(count, queue);
    unsigned *pinned = sycl::malloc_host<unsigned>(count, queue);
    auto churn = [steps](unsigned value) {
        for (unsigned step = 0; step < steps; step++) {
            value = (value ^ step) * 3;
        }
        return value;
    };
    auto launch = [&](unsigned *out) {
        queue.parallel_for(sycl::nd_range<1>(items, 256), [=](sycl::nd_item<1> item) {
            out[item.get_global_id(0)] = churn(item.get_global_id(0));
        });
    };
    std::fill_n(pinned, count, churn(1));
    double time = microseconds_of([&] {
        launch(first);
        copies ? (void)queue.copy(pinned, second, count) : launch(second);
        queue.wait();
    });
    for (unsigned *data : {first, second}) {
        unsigned found = 0;
        queue.copy(data + 1, &found, 1).wait();
        require(found == churn(1), "the pair");
        sycl::free(data, queue);
    }
    sycl::free(pinned, queue);
    return time;
}

} // namespace

int main(int count, char **arguments) {
    sycl::queue unordered;
    sycl::queue ordered(unordered.get_device(), sycl::property::queue::in_order());
    const std::map<std::string, std::function<double()>> workloads = {
        {"loop", [&] { return launch_many(ordered, true); }},
        {"chained-loop", [&] { return launch_many(unordered, true); }},
        {"no-loop", [&] { return launch_many(ordered, false); }},
        {"launch-and-wait", [&] { return wait_once_a_turn(ordered, 1); }},
        {"five-and-wait", [&] { return wait_once_a_turn(ordered, 5); }},
        {"independent", [&] { return launch_independently(unordered); }},
        {"fills-and-copies", [&] { return fill_and_copy(ordered); }},
        {"reductions", [&] { return reduce(ordered); }},
        {"buffer", [&] { return use_buffer(unordered); }},
        {"allocate-and-copy", [&] { return allocate_and_copy(ordered); }},
        {"two-kernels-in-order", [&] { return run_pair(ordered, false); }},
        {"two-kernels", [&] { return run_pair(unordered, false); }},
        {"kernel-and-copy-in-order", [&] { return run_pair(ordered, true); }},
        {"kernel-and-copy", [&] { return run_pair(unordered, true); }},
    };
    for (const std::string name : std::vector<const char *>(arguments + 1, arguments + count)) {
        if (name == "--quick") {
            divisor = 200;
            continue;
        }
        if (workloads.count(name) == 0) {
            std::fprintf(stderr, "there is no workload named %s\n", name.c_str());
            return 2;
        }
        std::vector<double> times(7);
        std::generate(times.begin(), times.end(), workloads.at(name));
        std::sort(times.begin(), times.end());
        std::printf("%s %.2f\n", name.c_str(), times[times.size() / 2]);
    }
}
