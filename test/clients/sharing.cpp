// Two SYCL processes that share all that their release's headers have, on the default device. It
// knows nothing of Yoke, and only fills and copies.
#include <sycl/ext/oneapi/memory_export.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <stdexcept>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

namespace {

constexpr size_t count = 1 << 19;
constexpr size_t bytes = count * sizeof(int);
int line;
bool is_owner;

void require(bool condition, const char *what) {
    if (!condition) {
        throw std::runtime_error(what);
    }
}

void send_bytes(const std::vector<std::byte> &data = {std::byte{}}) {
    require(send(line, data.data(), data.size(), MSG_NOSIGNAL) > 0, "the other process has ended");
}

std::vector<std::byte> receive_bytes() {
    std::vector<std::byte> data(512);
    ssize_t size = recv(line, data.data(), data.size(), 0);
    require(size > 0, "the other process has ended");
    data.resize(size);
    return data;
}

void check(sycl::queue &queue, const int *memory, int wanted, const char *name) {
    std::vector<int> values(count);
    queue.copy(memory, values.data(), count).wait();
    require(values == std::vector<int>(count, wanted), name);
    std::printf("ok: %s\n", name);
}

void export_memory(sycl::queue &queue) {
    constexpr auto type = experimental::external_mem_handle_type::opaque_fd;
    auto *memory =
        static_cast<int *>(experimental::alloc_exportable_device_mem(0, bytes, type, queue));
    require(close(experimental::export_device_mem_handle<type>(memory, queue)) == 0,
            "no descriptor");
    queue.fill(memory, 1, count);
    check(queue, memory, 1, "exportable memory");
    experimental::free_exportable_memory(memory, queue);
}

#if __has_include(<sycl/ext/oneapi/experimental/ipc_memory.hpp>) && __LIBSYCL_MAJOR_VERSION >= 9
#define HAS_MEMORY_HANDLES
// `use` runs in both processes.
template <class Use> void with_shared_memory(sycl::queue &queue, Use use) {
    namespace memory = experimental::ipc_memory;
    if (is_owner) {
        int *own = sycl::malloc_device<int>(count, queue);
        queue.fill(own, 2, count).wait();
        auto handle = memory::get(own, queue.get_context());
        send_bytes(handle.data());
        use(own);
        receive_bytes();
        sycl::free(own, queue);
        memory::put(handle, queue.get_context());
    } else {
        void *opened = memory::open(receive_bytes(), queue.get_context(), queue.get_device());
        require(sycl::get_pointer_type(opened, queue.get_context()) == sycl::usm::alloc::device,
                "it is no device USM");
        use(static_cast<int *>(opened));
        memory::close(opened, queue.get_context());
        send_bytes();
    }
}
#endif

#if __has_include(<sycl/ext/oneapi/experimental/ipc_event.hpp>)
#define HAS_ALL_HANDLES
namespace ipc = experimental::ipc;
const experimental::properties shared{experimental::enable_ipc{true}};

// Each has an event of its own, since libsycl drops a wait for one that its queue signalled last.
void take_turns(sycl::queue &queue, int *memory) {
    sycl::context context = queue.get_context();
    sycl::event own = experimental::make_event(context, shared);
    auto handle = ipc::event::get(own);
    send_bytes(handle.data());
    sycl::event others = ipc::event::open(receive_bytes(), context);
    send_bytes();
    receive_bytes();
    ipc::event::put(handle, context);
    for (int turn = 0; turn < 4; turn++) {
        if ((turn % 2 == 0) == is_owner) {
            for (int value = 20; value >= 0; value--) {
                queue.fill(memory, turn + value, count);
            }
            experimental::enqueue_signal_event(queue, own);
            send_bytes();
        } else {
            receive_bytes();
            experimental::enqueue_wait_event(queue, others);
            check(queue, memory, turn, "event");
        }
    }
    queue.wait();
}

void share_physical_memory(sycl::queue &queue) {
    sycl::context context = queue.get_context();
    auto physical = is_owner
                        ? experimental::physical_mem(queue, bytes, shared)
                        : ipc::physical_memory::open(receive_bytes(), context, queue.get_device());
    uintptr_t start = experimental::reserve_virtual_mem(bytes, context);
    auto *memory = static_cast<int *>(
        physical.map(start, bytes, experimental::address_access_mode::read_write));
    if (is_owner) {
        queue.fill(memory, 3, count).wait();
        auto handle = ipc::physical_memory::get(physical);
        send_bytes(handle.data());
        receive_bytes();
        ipc::physical_memory::put(handle, context);
    } else {
        check(queue, memory, 3, "physical memory");
        send_bytes();
    }
    experimental::unmap(memory, bytes, context);
    experimental::free_virtual_mem(start, bytes, context);
}
#endif

} // namespace

int main(int argument_count, char **arguments) {
    is_owner = argument_count == 1;
    int ends[2] = {};
    if (is_owner) {
        require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "no socket");
        if (fork() == 0) {
            close(ends[0]);
            execl("/proc/self/exe", arguments[0], std::to_string(ends[1]).c_str(), nullptr);
            _exit(1);
        }
        close(ends[1]);
    }
    line = is_owner ? ends[0] : std::stoi(arguments[1]);
    sycl::queue queue{sycl::property::queue::in_order()};
    export_memory(queue);
#ifdef HAS_MEMORY_HANDLES
    with_shared_memory(queue, [&](int *memory) { check(queue, memory, 2, "memory"); });
#endif
#ifdef HAS_ALL_HANDLES
    with_shared_memory(queue, [&](int *memory) { take_turns(queue, memory); });
    share_physical_memory(queue);
#endif
    int status = 0;
    return is_owner && (wait(&status) < 0 || status != 0);
}
