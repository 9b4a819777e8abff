// Every atomic operation under contention. The final value must be exact, and the values that the
// items saw must form one chain from the first value to it.
#include "language.h"

namespace {

using order = sycl::memory_order;
using scope = sycl::memory_scope;
using space = sycl::access::address_space;

const char *const order_names[] = {"relaxed", "acquire", "", "release", "acq_rel", "seq_cst"};
const char *const scope_names[] = {"work_item", "sub_group", "work_group", "device", "system"};

enum operation {
    add,
    sub,
    exchange,
    strong,
    weak,
    min,
    max,
    bit_and,
    bit_or,
    bit_xor,
    operations
};
const char *const operation_names[] = {"fetch_add",
                                       "fetch_sub",
                                       "exchange",
                                       "compare_exchange_strong",
                                       "compare_exchange_weak",
                                       "fetch_min",
                                       "fetch_max",
                                       "fetch_and",
                                       "fetch_or",
                                       "fetch_xor"};

constexpr int width = 70, most_items = 3 * width;

template <class T>
constexpr int operation_count = std::is_pointer_v<T> ? min
                                : is_floating<T>     ? bit_and
                                                     : operations;
template <class T> using operand = std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T>;

// After the cells of the operations come those that each item stores to and loads from.
template <class T> struct state {
    T cells[operations + most_items];
    T seen[operations + 1][most_items];
    operand<T> operands[operations][most_items];
    T first[operations];
};

// An order and a scope are constants in the kernel, or else arguments of it.
struct variant {
    const char *name;
    bool is_local, is_constant;
    order ordering;
    scope reach;
};
constexpr variant constants[] = {
    {"global", false, true, order::relaxed, scope::device},
    {"global", false, true, order::seq_cst, scope::system},
    {"local", true, true, order::acq_rel, scope::work_group},
    {"generic (global)", false, true, order::release, scope::work_group},
    {"generic (local)", true, true, order::acquire, scope::sub_group},
};

template <space Space, class T>
[[gnu::always_inline]] inline void operate(T *cells, state<T> &all, int i, order o, scope s) {
    auto cell = [&](int at) {
        return sycl::atomic_ref<T, order::relaxed, scope::device, Space>(cells[at]);
    };
    const bool acquires = o != order::relaxed && o != order::release;
    const bool releases = o != order::relaxed && o != order::acquire;
    const order reading = o == order::seq_cst ? o : acquires ? order::acquire : order::relaxed;
    const order writing = o == order::seq_cst ? o : releases ? order::release : order::relaxed;
    const T own = all.first[exchange] + all.operands[exchange][i];
    all.seen[add][i] = cell(add).fetch_add(all.operands[add][i], o, s);
    all.seen[sub][i] = cell(sub).fetch_sub(all.operands[sub][i], o, s);
    all.seen[exchange][i] = cell(exchange).exchange(own, o, s);
    // Each failure but a spurious one is another item's success, which bounds the attempts.
    T old = all.first[strong];
    for (int left = most_items; left > 0; left--) {
        if (cell(strong).compare_exchange_strong(old, old + all.operands[strong][i], o, reading,
                                                 s)) {
            break;
        }
    }
    all.seen[strong][i] = old;
    old = all.first[weak];
    for (int left = 8 * most_items; left > 0; left--) {
        if (cell(weak).compare_exchange_weak(old, old + all.operands[weak][i], o, reading, s)) {
            break;
        }
    }
    all.seen[weak][i] = old;
    if constexpr (operation_count < T >> min) {
        all.seen[min][i] = cell(min).fetch_min(all.operands[min][i], o, s);
        all.seen[max][i] = cell(max).fetch_max(all.operands[max][i], o, s);
    }
    if constexpr (operation_count < T >> bit_and) {
        all.seen[bit_and][i] = cell(bit_and).fetch_and(all.operands[bit_and][i], o, s);
        all.seen[bit_or][i] = cell(bit_or).fetch_or(all.operands[bit_or][i], o, s);
        all.seen[bit_xor][i] = cell(bit_xor).fetch_xor(all.operands[bit_xor][i], o, s);
    }
    cell(operations + i).store(own, writing, s);
    sycl::atomic_fence(o, s);
    all.seen[operations][i] = cell(operations + i).load(reading, s);
}

// Sums stay exact, and reach the upper half of 64 bits. Extremes have either top bit.
template <class T> operand<T> make_operand(int op, int i) {
    const int64_t bits = scramble(op * most_items + i);
    if constexpr (std::is_pointer_v<T>) {
        return bits % 1000;
    } else if constexpr (is_floating<T>) {
        return T(bits % (sizeof(T) == 4 ? 1 << 12 : int64_t(1) << 40)) / 4;
    } else {
        const T bit = T(uint64_t(1) << (uint64_t(bits) % (4 * sizeof(T)) * 2 + 1));
        return op < min        ? T(bits >> (74 - 8 * sizeof(T)))
               : op == bit_and ? ~bit
               : op == bit_or  ? bit
                               : T(bits);
    }
}

template <class T> T apply(int op, T old, operand<T> value, T first) {
    if constexpr (std::is_integral_v<T>) {
        if (op >= bit_and) {
            return op == bit_and ? old & value : op == bit_or ? old | value : old ^ value;
        }
    }
    if constexpr (!std::is_pointer_v<T>) {
        if (op >= min) {
            return op == min ? std::min(old, value) : std::max(old, value);
        }
    }
    return op == sub ? old - value : (op == exchange ? first : old) + value;
}

template <class T> real number(T value) {
    if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<uintptr_t>(value);
    } else {
        return value;
    }
}

template <class T> void judge(const state<T> &got, int items, const std::string &where) {
    for (int op = 0; op < operation_count<T>; op++) {
        T total = got.first[op];
        std::vector<real> read = {number(got.cells[op])}, written = {number(total)};
        for (int i = 0; i < items; i++) {
            total = apply(op, total, got.operands[op][i], got.first[op]);
            read.push_back(number(got.seen[op][i]));
            written.push_back(
                number(apply(op, got.seen[op][i], got.operands[op][i], got.first[op])));
        }
        const std::string title = operation_names[op] + where;
        if (op != exchange) {
            expect(title + ", final value", read[0], number(total), written[0], items);
        }
        auto is_before = [](real a, real b) { return !std::isnan(a) && !(a >= b); };
        std::sort(read.begin(), read.end(), is_before);
        std::sort(written.begin(), written.end(), is_before);
        auto [a, b] = std::mismatch(read.begin(), read.end() - 1, written.begin());
        expect(title + ", values returned, in order", *a, *b, a - read.begin(), items);
    }
    for (int i = 0; i < items; i++) {
        const real own = number<T>(got.first[exchange] + got.operands[exchange][i]);
        expect("store" + where, number(got.cells[operations + i]), own, i);
        expect("load" + where, number(got.seen[operations][i]), own, i);
    }
}

std::vector<variant> list_variants(const sycl::device &device) {
    namespace info = sycl::info::device;
    std::vector<variant> list(std::begin(constants), std::end(constants));
    for (order o : device.get_info<info::atomic_memory_order_capabilities>()) {
        for (scope s : device.get_info<info::atomic_memory_scope_capabilities>()) {
            list.push_back({"generic (global)", false, false, o, s});
            list.push_back({"generic (local)", true, false, o, s});
        }
    }
    return list;
}

template <class T> void check_operations(sycl::queue &queue) {
    static int pointed_at[1 << 20];
    state<T> start = {}, got;
    for (int op = 0; op < operation_count<T>; op++) {
        for (int i = 0; i < most_items; i++) {
            start.operands[op][i] = make_operand<T>(op, i);
        }
        if constexpr (std::is_pointer_v<T>) {
            start.first[op] = pointed_at + (1 << 19);
        } else {
            start.first[op] = op == bit_and ? T(-3) : T(5);
        }
        start.cells[op] = start.first[op];
    }
    // Device memory, since the host's has fewer atomic operations on some GPUs.
    sycl::buffer<state<T>> buffer(1);
    const std::vector<variant> variants = list_variants(queue.get_device());
    for (size_t index = 0; index < variants.size(); index++) {
        const variant v = variants[index];
        // Only items within the scope contend.
        const int size = v.reach == scope::work_item ? 1 : v.reach == scope::sub_group ? 4 : width;
        const int items = v.is_local || v.reach < scope::device ? size : most_items;
        sycl::host_accessor{buffer}[0] = start;
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor global(buffer, handler);
            sycl::local_accessor<T> local(operations + width, handler);
            handler.parallel_for(sycl::nd_range<1>(items, size), [=](sycl::nd_item<1> item) {
                state<T> &all = global[0];
                const int i = item.get_global_id(0);
                for (int at = item.get_local_id(0); at < operations; at += size) {
                    local[at] = all.first[at];
                }
                sycl::group_barrier(item.get_group());
                T *generic = v.is_local ? &local[0] : all.cells;
#define OPERATE(n, kind, cells)                                                                    \
    if (index == n) {                                                                              \
        operate<space::kind>(cells, all, i, constants[n].ordering, constants[n].reach);            \
    }
                OPERATE(0, global_space, all.cells)
                OPERATE(1, global_space, all.cells)
                OPERATE(2, local_space, &local[0])
                OPERATE(3, generic_space, generic)
                OPERATE(4, generic_space, generic)
                if (!v.is_constant) {
                    operate<space::generic_space>(generic, all, i, v.ordering, v.reach);
                }
                sycl::group_barrier(item.get_group());
                for (int at = i; v.is_local && at < operations + size; at += size) {
                    all.cells[at] = local[at];
                }
            });
        });
        queue.wait_and_throw();
        got = sycl::host_accessor{buffer}[0];
        judge(got, items,
              " of " + (std::is_pointer_v<T> ? "pointer" : type_name<T>()) + ", " + v.name + ", " +
                  order_names[int(v.ordering)] + ", " + scope_names[int(v.reach)] +
                  (v.is_constant ? "" : " at run time"));
    }
}

// Each item writes a value and takes a ticket. Whoever takes the last must see all the values.
void check_fences(sycl::queue &queue) {
    constexpr int items = 40 * width;
    const char *const names[] = {"release and acquire fences", "seq_cst fences", "acq_rel ticket"};
    for (int kind = 0; kind < 3; kind++) {
        std::vector<int> values(items + 2);
        {
            sycl::buffer<int> buffer(values);
            queue.submit([&](sycl::handler &handler) {
                sycl::accessor all(buffer, handler);
                handler.parallel_for(sycl::nd_range<1>(items, width), [=](sycl::nd_item<1> item) {
                    sycl::atomic_ref<int, order::relaxed, scope::device> tickets(all[items]);
                    // Groups share cache lines, so that a stale line holds others' values.
                    const int i = item.get_global_id(0), place = i % width * 40 + i / width;
                    all[place] += i + 1;
                    if (kind == 0) {
                        sycl::atomic_fence(order::release, scope::device);
                    } else if (kind == 1) {
                        sycl::atomic_fence(order::seq_cst, scope::system);
                    }
                    if ((kind == 2 ? tickets.fetch_add(1, order::acq_rel) : tickets++) <
                        items - 1) {
                        return;
                    }
                    if (kind == 0) {
                        sycl::atomic_fence(order::acquire, scope::device);
                    } else if (kind == 1) {
                        sycl::atomic_fence(order::seq_cst, scope::system);
                    }
                    for (int at = 0; at < items; at++) {
                        all[items + 1] += all[at];
                    }
                });
            });
            queue.wait_and_throw();
        }
        expect(names[kind], values[items + 1], items * (items + 1) / 2, values[items]);
    }
}

} // namespace

int main(int argc, char **argv) {
    return run_sections(
        argc, argv,
        {
            {"int32", section<check_operations<int32_t>, check_operations<uint32_t>>},
            {"int64", section<check_operations<int64_t>, check_operations<uint64_t>>},
            {"float", section<check_operations<float>, check_operations<double>>},
            {"pointer", section<check_operations<int *>>},
            {"fences", section<check_fences>},
        });
}
