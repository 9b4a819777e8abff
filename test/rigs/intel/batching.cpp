// Loops that a batched queue replays. Each launch of a turn has its own number of groups, by which
// the rig's log tells them apart.
#include "program.h"

#include <cstdlib>

static constexpr int turns = 200;
static constexpr size_t steps = 7;
static constexpr size_t group = 2; // The driver's own kernels have larger groups.

static sycl::event launch(sycl::queue &queue, int *numbers, size_t groups,
                          const std::vector<sycl::event> &waits = {}) {
    return queue.parallel_for(sycl::nd_range<1>(groups * group, group), waits,
                              [=](sycl::nd_item<1> item) { numbers[item.get_global_id(0)]++; });
}

static void take_turn(sycl::queue &queue, int *numbers) {
    for (size_t step = 1; step <= steps; step++) {
        launch(queue, numbers, step);
    }
}

static int *new_numbers(sycl::queue &queue) {
    return sycl::malloc_device<int>(1 << 20, queue);
}

static void wait_each_turn(sycl::queue &queue) {
    int *numbers = new_numbers(queue);
    for (int turn = 0; turn < turns; turn++) {
        queue.fill(numbers, 5, 64);
        queue.copy(numbers, numbers + 64, 64);
        take_turn(queue, numbers);
        queue.wait();
    }
    sycl::free(numbers, queue);
}

static void run_ahead(sycl::queue &queue) {
    int *numbers = new_numbers(queue);
    for (int turn = 0; turn < turns; turn++) {
        take_turn(queue, numbers);
    }
    queue.wait();
    sycl::free(numbers, queue);
}

static void chain_by_events(sycl::queue &in_order) {
    sycl::queue queue(in_order.get_context(), in_order.get_device());
    int *numbers = new_numbers(queue);
    for (int turn = 0; turn < turns; turn++) {
        sycl::event last = launch(queue, numbers, 1);
        for (size_t step = 2; step <= steps; step++) {
            last = launch(queue, numbers, step, {last});
        }
        last.wait();
    }
    sycl::free(numbers, queue);
}

// Without Yoke's cache the driver gives the same address again. Each kernel reads there.
static void free_between_loops(sycl::queue &queue) {
    for (int round = 0; round < 4; round++) {
        int *numbers = new_numbers(queue);
        char address[32];
        std::snprintf(address, sizeof address, "%p", static_cast<void *>(numbers));
        setenv("YOKE_RIG_TOUCH", address, 1);
        for (int turn = 0; turn < turns / 4; turn++) {
            take_turn(queue, numbers);
            queue.wait();
        }
        unsetenv("YOKE_RIG_TOUCH");
        sycl::free(numbers, queue);
    }
}

int main(int count, char **arguments) {
    return run_case(count, arguments,
                    {{"wait", wait_each_turn},
                     {"ahead", run_ahead},
                     {"events", chain_by_events},
                     {"free", free_between_loops}});
}
