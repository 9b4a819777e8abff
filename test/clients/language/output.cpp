// Prints from kernels. test_language.py checks the text. With the argument --assert, one work-item
// fails an assertion instead, which ends the process.
#undef NDEBUG
#include "language.h"

#include <cassert>

namespace {

namespace device = sycl::ext::oneapi::experimental;

void print_formats(sycl::queue &queue) {
    // Captured, so that the values are not constants in the kernel.
    queue.single_task([one = int(queue.is_in_order())] {
        device::printf("plain: 100%% text\n");
        device::printf("ints: %d %i %u %x %X %o %c\n", -one, 42 * one, 0U - one, 255 * one,
                       255 * one, 8 * one, 'x' * one);
        device::printf("narrow: %hhd %hd %hu\n", int8_t(-5 * one), int16_t(-300 * one),
                       uint16_t(-one));
        device::printf("narrowed: %hhu %hd %hhx the %d\n", 257 * one, 65535 * one, -one, 7 * one);
        device::printf("longs: %d %ld %lu %lx\n", one, -5000000000L * one, 0UL - one,
                       0x123456789abL * one);
        device::printf("floats: %f %d %.2f %e %g\n", 1.5F * one, one, -0.125 * 3 * one, 1e100 * one,
                       0.25F * one);
        device::printf("widths: [%5d] [%-5d] [%05d] [%+d] [%8.3f]\n", one, one, one, one,
                       2.5 * one);
        device::printf("strings: %s %d [%6s] [%.3s]\n", "first", one, "pad", "cut here");
    });
    queue.wait_and_throw();
    queue.parallel_for(sycl::nd_range<1>(70, 35), [](sycl::nd_item<1> item) {
        if (const int i = item.get_global_id(0); i % 23 == 0) {
            device::printf("item %d of group %d\n", i, int(item.get_group(0)));
        }
    });
    queue.wait_and_throw();
}

void print_to_stream(sycl::queue &queue) {
    queue.submit([&](sycl::handler &handler) {
        sycl::stream out(4096, 256, handler);
        handler.parallel_for(3, [=](sycl::id<1> id) {
            const int i = id[0];
            out << "stream " << i << ": " << -5000000000L * i << ' ' << 1.5F * i << ' ' << 0.25 + i
                << ' ' << sycl::int2(i, -i) << ' ' << sycl::hex << 255 + i << sycl::endl;
        });
    });
    queue.wait_and_throw();
}

void assert_on(sycl::queue &queue, size_t culprit) {
    queue.parallel_for(sycl::nd_range<1>(70, 35),
                       [=](sycl::nd_item<1> item) { assert(item.get_global_id(0) != culprit); });
    queue.wait_and_throw();
}

void pass_assertion(sycl::queue &queue) {
    assert_on(queue, 70);
}

void fail_assertion(sycl::queue &queue) {
    assert_on(queue, 37);
}

} // namespace

int main(int argc, char **argv) {
    if (argc == 2 && std::strcmp(argv[1], "--assert") == 0) {
        return run_sections(1, argv, {{"failing assert", section<fail_assertion>}});
    }
    return run_sections(argc, argv,
                        {
                            {"printf", section<print_formats>},
                            {"stream", section<print_to_stream>},
                            {"assert", section<pass_assertion>},
                        });
}
