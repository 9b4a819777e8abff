// Every kind of memory, and every way to reach it. A failure's input is the item's global id.
#include "language.h"

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;
using space = sycl::access::address_space;
using item = sycl::nd_item<1>;

namespace {

using image_scope = decltype(experimental::properties(experimental::device_image_scope));
experimental::device_global<int[4]> plain_global;
experimental::device_global<int[4], image_scope> image_global;
experimental::device_global<int, image_scope> initialized_global{1234};

constexpr int width = 100, groups = 3, count = width * groups;
const sycl::nd_range<1> launch(count, width);

// Another item of the same group, in another sub-group as a rule.
constexpr int mirror(int id) {
    return id / width * width + width - 1 - id % width;
}

// A kernel gives each item's answers as a row, which the host compares with a list of its own.
// An entry without a title is left out.
using row = int64_t[16];
using wanted_row = std::vector<std::pair<const char *, int64_t>>;

template <class Submit, class Want> void check_rows(sycl::queue &queue, Submit submit, Want want) {
    shared<row> rows(queue, count);
    queue.submit([&](sycl::handler &handler) { submit(handler, rows.get()); });
    queue.wait_and_throw();
    for (int i = 0; i < count; i++) {
        int column = 0;
        for (auto [title, wanted] : want(i)) {
            if (title != nullptr) {
                expect(title, rows[i][column], wanted, i);
            }
            column++;
        }
    }
}

template <class... Values> void answer(row &to, Values... values) {
    int column = 0;
    ((to[column++] = int64_t(values)), ...);
}

template <class T> auto as_global(T *pointer) {
    return sycl::address_space_cast<space::global_space, sycl::access::decorated::yes>(pointer);
}

// Hides an address from the optimizer, which would trust its type.
uintptr_t misalignment(const void *pointer, uintptr_t alignment) {
    volatile uintptr_t address = reinterpret_cast<uintptr_t>(pointer);
    return address % alignment;
}

void check_local_accessors(sycl::queue &queue) {
    auto submit = [](sycl::handler &handler, row *rows) {
        sycl::local_accessor<uint8_t> bytes(width + 1, handler);
        sycl::local_accessor<double> doubles(width, handler);
        sycl::local_accessor<int16_t> shorts(width + 1, handler);
        sycl::local_accessor<sycl::int4> vectors(width, handler);
        sycl::local_accessor<char, 0> single(handler);
        sycl::local_accessor<int, 2> square({10, 10}, handler);
        handler.parallel_for(launch, [=](item it) {
            const int i = it.get_global_id(0), l = i % width, m = mirror(l);
            auto &fixed = *oneapi::group_local_memory_for_overwrite<int64_t[width]>(it.get_group());
            auto &zeroed = *oneapi::group_local_memory<int[width]>(it.get_group());
            auto &made = *oneapi::group_local_memory<int16_t>(it.get_group(), int16_t(77));
            bytes[l] = i;
            doubles[l] = 2 * i;
            shorts[l] = -i;
            vectors[l] = sycl::int4(i, 1, 2, 3 * i);
            square[l / 10][l % 10] = 4 * i;
            fixed[l] = 5 * i;
            zeroed[l] += 6 * i;
            if (l == 50) {
                static_cast<char &>(single) = i / width + 1;
            }
            sycl::group_barrier(it.get_group());
            answer(rows[i], bytes[m], doubles[m], shorts[m], vectors[m].x() + vectors[m].w(),
                   static_cast<char &>(single), square[m / 10][m % 10], fixed[m], zeroed[m], made,
                   misalignment(&doubles[0], 8), misalignment(&vectors[0], 16));
        });
    };
    check_rows(queue, submit, [](int i) {
        const int m = mirror(i);
        return wanted_row{{"local_accessor of uint8", m % 256},
                          {"local_accessor of double", 2 * m},
                          {"local_accessor of int16", -m},
                          {"local_accessor of int4", 4 * m},
                          {"local_accessor of no dimensions", i / width + 1},
                          {"local_accessor of two dimensions", 4 * m},
                          {"group_local_memory_for_overwrite", 5 * m},
                          {"group_local_memory, zeroed", 6 * m},
                          {"group_local_memory, constructed", 77},
                          {"misalignment of local doubles", 0},
                          {"misalignment of local int4s", 0}};
    });
}

void check_work_group_memory(sycl::queue &queue) {
    auto submit = [](sycl::handler &handler, row *rows) {
        experimental::work_group_memory<uint8_t[]> bytes(width + 3, handler);
        experimental::work_group_memory<int64_t[width]> longs(handler);
        handler.parallel_for(launch, [=](item it) {
            const int i = it.get_global_id(0), l = i % width;
            bytes[l] = i;
            longs[l] = -i;
            sycl::group_barrier(it.get_group());
            answer(rows[i], bytes[mirror(l)], longs[mirror(l)]);
        });
    };
    check_rows(queue, submit, [](int i) {
        return wanted_row{{"work_group_memory, unbounded", mirror(i) % 256},
                          {"work_group_memory, bounded", -mirror(i)}};
    });
}

void check_scratch(sycl::queue &queue) {
    auto submit = [](sycl::handler &handler, row *rows) {
        sycl::local_accessor<int16_t> beside(width + 1, handler);
        experimental::properties size{experimental::work_group_scratch_size(width * sizeof(int))};
        handler.parallel_for(launch, size, [=](item it) {
            const int i = it.get_global_id(0), l = i % width;
            int *scratch = static_cast<int *>(experimental::get_work_group_scratch_memory());
            scratch[l] = 3 * i;
            beside[l] = -i;
            sycl::group_barrier(it.get_group());
            answer(rows[i], scratch[mirror(l)], beside[mirror(l)]);
        });
    };
    check_rows(queue, submit, [](int i) {
        return wanted_row{{"work_group_scratch", 3 * mirror(i)},
                          {"local_accessor beside scratch", -mirror(i)}};
    });
}

[[gnu::noinline]] int add_through(int *pointer, int amount) {
    return *pointer += amount;
}

void check_generic_pointers(sycl::queue &queue) {
    struct holder {
        char pad;
        int *generic;
        sycl::decorated_local_ptr<int> local;
        sycl::decorated_global_ptr<int> global;
    };
    shared<int> cells(queue, count);
    auto submit = [&](sycl::handler &handler, row *rows) {
        sycl::local_accessor<int> locals(width, handler);
        sycl::local_accessor<holder> holders(width, handler);
        handler.parallel_for(launch, [=, globals = cells.get()](item it) {
            constexpr auto yes = sycl::access::decorated::yes;
            const int i = it.get_global_id(0), l = i % width;
            int own = 3000 + i;
            globals[i] = 1000 + i;
            locals[l] = 2000 + i;
            int *const choices[] = {&globals[i], &locals[l], &own, nullptr};
            int *chosen = choices[i % 3];
            const int sum = add_through(chosen, 10000);
            holders[l] = {0, choices[i % 2], locals.get_multi_ptr<yes>() + l,
                          as_global(globals + i)};
            sycl::group_barrier(it.get_group());
            const holder other = holders[mirror(l)];
            answer(rows[i], sum, own, *other.generic, *other.local, *other.global,
                   other.local.get_raw() - &locals[0], choices[i % 4] == nullptr,
                   *reinterpret_cast<int *>(reinterpret_cast<uintptr_t>(chosen) + i / count));
        });
    };
    check_rows(queue, submit, [](int i) {
        auto cell = [](int id, int kind) {
            return 1000 * (kind + 1) + id + (id % 3 == kind ? 10000 : 0);
        };
        const int m = mirror(i);
        return wanted_row{{"generic pointer, in a call", cell(i, i % 3)},
                          {"private variable, through a generic pointer", cell(i, 2)},
                          {"generic pointer in a struct", cell(m, m % 2)},
                          {"local pointer in a struct", cell(m, 1)},
                          {"global pointer in a struct", cell(m, 0)},
                          {"difference of local pointers", m % width},
                          {"null generic pointer", i % 4 == 3},
                          {"generic pointer through an integer", cell(i, i % 3)}};
    });
}

void check_casts(sycl::queue &queue) {
    shared<int> cell(queue, 1);
    cell[0] = 1;
    auto submit = [&](sycl::handler &handler, row *rows) {
        sycl::local_accessor<int> locals(width, handler);
        handler.parallel_for(launch, [=, global = cell.get()](item it) {
            constexpr auto no = sycl::access::decorated::no;
            const int i = it.get_global_id(0);
            int own = 3;
            locals[i % width] = 2;
            int *const choices[] = {global, &locals[i % width], &own};
            int *p = choices[i % 3];
            auto read = [](auto pointer) { return pointer == nullptr ? 0 : *pointer; };
            answer(rows[i], read(sycl::address_space_cast<space::global_space, no>(p)),
                   read(sycl::address_space_cast<space::local_space, no>(p)),
                   read(sycl::address_space_cast<space::private_space, no>(p)),
                   read(experimental::dynamic_address_cast<space::global_space>(p)),
                   read(experimental::dynamic_address_cast<space::local_space>(p)),
                   read(experimental::dynamic_address_cast<space::private_space>(p)),
                   i % 3 == 1 ? *experimental::static_address_cast<space::local_space>(p) : 0);
        });
    };
    check_rows(queue, submit, [](int i) {
        auto when = [&](int value) { return i % 3 + 1 == value ? value : 0; };
        wanted_row wanted{{"address_space_cast to global", when(1)},
                          {"address_space_cast to local", when(2)},
                          {"address_space_cast to private", when(3)},
                          {"dynamic_address_cast to global", when(1)},
                          {"dynamic_address_cast to local", when(2)},
                          {"dynamic_address_cast to private", when(3)},
                          {"static_address_cast to local", when(2)}};
        // Intel's CPU runtime never gives null for a pointer into another space.
        for (auto &[title, value] : wanted) {
            title = is_intels_cpu && value == 0 ? nullptr : title;
        }
        return wanted;
    });
}

struct entry {
    int8_t small;
    double wide;
    int16_t pair[2];
};
constexpr entry table[] = {{-1, 1e10, {2, 3}}, {4, -5, {6, -7}}, {8, 9, {10, 11}}};
constexpr char letters[] = "constant table";

struct large {
    char first;
    entry entries[3];
    sycl::int4 vector;
    int words[200];
    bool last;
};

[[gnu::noinline]] large changed(large copy, int at) {
    copy.words[at] = -1;
    return copy;
}

int64_t sum(const entry &e) {
    return e.small + int64_t(e.wide) + 100 * e.pair[0] + 10000 * e.pair[1];
}

int walk_private_array(int seed) {
    int values[67] = {5, 6, 7};
    for (int step = 0; step < 90; step++) {
        values[(seed + step * step) % 67] += values[(seed * step) % 67] % 100 + step;
    }
    return values[seed % 67] + values[(seed + 4) % 67];
}

void check_private_and_constant(sycl::queue &queue) {
    large given = {'y', {table[2], table[0], table[1]}, {1, 2, 3, 4}, {}, true};
    for (int i = 0; i < 200; i++) {
        given.words[i] = i * i;
    }
    const int8_t before = -3;
    const int16_t after = -300;
    auto submit = [&](sycl::handler &handler, row *rows) {
        handler.parallel_for(launch, [=](item it) {
            const int i = it.get_global_id(0);
            answer(rows[i], walk_private_array(i), sum(table[i % 3]), letters[i % 15], before,
                   given.first + given.last, sum(given.entries[i % 3]), given.vector[i % 4],
                   changed(given, i % 7).words[i % 5], given.words[i % 200], after);
        });
    };
    check_rows(queue, submit, [&](int i) {
        return wanted_row{{"private array", walk_private_array(i)},
                          {"constant table", sum(table[i % 3])},
                          {"constant string", letters[i % 15]},
                          {"int8 argument", before},
                          {"ends of a large argument", 'y' + 1},
                          {"structs in a large argument", sum(given.entries[i % 3])},
                          {"vector in a large argument", i % 4 + 1},
                          {"large struct, passed and returned", changed(given, i % 7).words[i % 5]},
                          {"array in a large argument", given.words[i % 200]},
                          {"int16 argument", after}};
    });
}

// From global memory to local and back, at addresses that only the element's size divides.
template <class T, int N> void check_vectors(sycl::queue &queue) {
    shared<T> from(queue, count * N + 1), to(queue, count * N + 1);
    for (int i = 0; i <= count * N; i++) {
        from[i] = T(i % 101);
    }
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<T> locals(width * N + 1, handler);
        handler.parallel_for(launch, [=, in = from.get(), out = to.get()](item it) {
            const int i = it.get_global_id(0), l = i % width;
            auto local = locals.template get_multi_ptr<sycl::access::decorated::yes>() + 1;
            sycl::vec<T, N> vector;
            vector.load(i, as_global<const T>(in + 1));
            vector.store(l, local);
            sycl::group_barrier(it.get_group());
            vector.load(mirror(l), sycl::decorated_local_ptr<const T>(local));
            vector.store(i, as_global(out + 1));
        });
    });
    queue.wait_and_throw();
    for (int i = 0; i < count * N; i++) {
        expect("vec load and store of " + type_name<T>(N), to[1 + i],
               from[1 + mirror(i / N) * N + i % N], i / N, i % N);
    }
}

// More elements than the group has items, and no multiple of that.
template <class T, int N> void check_group_copies(sycl::queue &queue) {
    using V = pack<T, N>;
    constexpr int length = 133, span = 4 * length;
    shared<V> from(queue, groups * span), to(queue, groups * span);
    T *source = reinterpret_cast<T *>(from.get()), *target = reinterpret_cast<T *>(to.get());
    for (int i = 0; i < groups * span * N; i++) {
        source[i] = T(i % 113);
        target[i] = T(-1);
    }
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<V> locals(2 * length, handler);
        handler.parallel_for(launch, [=, all_in = from.get(), all_out = to.get()](item it) {
            constexpr auto yes = sycl::access::decorated::yes;
            const int start = it.get_group(0) * span;
            auto in = as_global(all_in + start);
            auto out = as_global(all_out + start);
            auto local = locals.template get_multi_ptr<yes>();
            it.wait_for(it.async_work_group_copy(local, in, length),
                        it.async_work_group_copy(local + length, in, length, 2));
            sycl::group_barrier(it.get_group());
            it.wait_for(it.async_work_group_copy(out, local + length, length));
            it.wait_for(it.async_work_group_copy(out + length, local, length, 3));
        });
    });
    queue.wait_and_throw();
    for (int i = 0; i < groups * span * N; i++) {
        const int at = i / N % span, rest = at - length;
        auto element = [&](int index) { return source[i + (index - at) * N]; };
        expect((rest < 0 ? "async copy, strided in, of " : "async copy, strided out, of ") +
                   type_name<T>(N),
               target[i],
               rest < 0   ? element(2 * at)
               : rest % 3 ? T(-1)
                          : element(rest / 3),
               i / N);
    }
}

// The headers of 2026 no longer have a sub-group's load and store.
#if __LIBSYCL_MAJOR_VERSION < 9
// Block reads and writes need whole sub-groups.
template <class T> void check_sub_group_blocks(sycl::queue &queue) {
    constexpr int size = 128;
    shared<T> from(queue, 4 * size), loaded(queue, 4 * size), stored(queue, 4 * size);
    shared<uint32_t> lanes(queue, 1);
    for (int i = 0; i < 4 * size; i++) {
        from[i] = T(i % 127);
    }
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<T> locals(size, handler);
        T *in = from.get(), *seen = loaded.get(), *out = stored.get();
        handler.parallel_for(sycl::nd_range<1>(size, size), [=, most = lanes.get()](item it) {
            const sycl::sub_group group = it.get_sub_group();
            const int i = it.get_global_id(0), start = i - group.get_local_linear_id();
            auto local = locals.template get_multi_ptr<sycl::access::decorated::yes>() + start;
            *most = group.get_max_local_range()[0];
            seen[i] = group.load(as_global(in + start));
            group.store(local, in[size + i]);
            sycl::group_barrier(it.get_group());
            seen[size + i] = group.load(local);
            const sycl::vec<T, 2> pair = group.load<2>(as_global(in + 2 * (size + start)));
            store<2>(seen + 2 * (size + i), pair);
            group.store(as_global(out + start), in[i]);
            experimental::group_load(group, in + size + start, *(out + size + i));
            group.store<2>(as_global(out + 2 * (size + start)), pair);
        });
    });
    queue.wait_and_throw();
    for (uint32_t i = 0; i < 4 * size; i++) {
        const uint32_t n = std::max(lanes[0], 1U), within = i % (2 * n);
        const uint32_t origin = i < 2 * size ? i : i - within + within / 2 + within % 2 * n;
        expect("sub-group load of " + type_name<T>(), loaded[i], from[origin % (4 * size)], i);
        expect("sub-group store of " + type_name<T>(), stored[i], from[i], i);
    }
}
#endif

// Lengths and alignments vary with the seed, and the moves overlap in both directions.
int64_t shuffle_bytes(uint8_t *bytes, const uint8_t *source, int seed) {
    __builtin_memset(bytes, 0, 64);
    __builtin_memset(bytes + seed % 5, seed, seed % 59);
    __builtin_memcpy(bytes + seed % 7, source + seed % 3, seed % 41);
    __builtin_memcpy(bytes + 41, source + seed % 9, 19);
    __builtin_memmove(bytes + seed % 4, bytes + seed % 11, seed % 37);
    __builtin_memmove(bytes + 13, bytes + 10, 40);
    uint64_t hash = 0;
    for (int i = 0; i < 64; i++) {
        hash = hash * 131 + bytes[i];
    }
    return hash;
}

void check_byte_functions(sycl::queue &queue) {
    shared<uint8_t> bytes(queue, 64 * (count + 1));
    for (int i = 0; i < 64; i++) {
        bytes[i] = scramble(i);
    }
    auto submit = [&](sycl::handler &handler, row *rows) {
        sycl::local_accessor<uint8_t> locals(64 * width, handler);
        handler.parallel_for(launch, [=, source = bytes.get()](item it) {
            const int i = it.get_global_id(0);
            uint8_t own[64];
            answer(rows[i], shuffle_bytes(source + 64 * (i + 1), source, i),
                   shuffle_bytes(&locals[64 * (i % width)], source, i),
                   shuffle_bytes(own, source, i));
        });
    };
    check_rows(queue, submit, [&](int i) {
        uint8_t own[64];
        const int64_t hash = shuffle_bytes(own, bytes.get(), i);
        return wanted_row{{"memset, memcpy and memmove, global", hash},
                          {"memset, memcpy and memmove, local", hash},
                          {"memset, memcpy and memmove, private", hash}};
    });
}

void check_hierarchy(sycl::queue &queue) {
    auto submit = [](sycl::handler &handler, row *rows) {
        const sycl::range<1> outer(groups), inner(width);
        handler.parallel_for_work_group(outer, inner, [=](sycl::group<1> group) {
            int values[width], logical[2 * width + 1];
            int base = group.get_group_id(0) * width;
            sycl::private_memory<int> own(group);
            group.parallel_for_work_item([&](sycl::h_item<1> it) {
                own(it) = -int(it.get_global_id(0));
                values[it.get_local_id(0)] = base + it.get_local_id(0);
            });
            group.parallel_for_work_item(sycl::range<1>(2 * width + 1), [&](sycl::h_item<1> it) {
                logical[it.get_logical_local_id(0)] = it.get_logical_local_id(0);
            });
            base += 7;
            group.parallel_for_work_item([&](sycl::h_item<1> it) {
                const int l = it.get_local_id(0);
                answer(rows[it.get_global_id(0)], values[mirror(l)], own(it), base,
                       logical[2 * l + 2]);
            });
        });
    };
    check_rows(queue, submit, [](int i) {
        return wanted_row{{"array of a work-group's scope", mirror(i)},
                          {"private_memory", -i},
                          {"variable of a work-group's scope", i / width * width + 7},
                          {"logical range", 2 * (i % width) + 2}};
    });
}

template <auto &Global> void check_device_global(sycl::queue &queue) {
    const std::string kind =
        static_cast<void *>(&Global) == &plain_global ? "device_global" : "device_image_scope";
    shared<int> seen(queue, 8);
    auto add = [&](int *before) {
        queue.parallel_for(4, [=](sycl::id<1> i) {
            before[i] = Global[i];
            Global[i] += 10 + i;
        });
        queue.wait_and_throw();
    };
    const int written[2] = {500, 600};
    int read[4] = {};
    add(&seen[0]);
    queue.memcpy(Global, written, sizeof written, sizeof(int));
    add(&seen[4]);
    queue.memcpy(read, Global).wait_and_throw();
    for (int i = 0; i < 4; i++) {
        const int between = i == 1 || i == 2 ? written[i - 1] : 10 + i;
        expect(kind + ", at first", seen[i], 0, i);
        expect(kind + ", in a later kernel", seen[4 + i], between, i);
        expect(kind + ", read by the host", read[i], between + 10 + i, i);
    }
}

void check_initialized_global(sycl::queue &queue) {
    shared<int> seen(queue, 1);
    queue.single_task([to = seen.get()] { *to = initialized_global; }).wait_and_throw();
    expect("device_global with an initial value", seen[0], 1234);
}

} // namespace

int main(int argc, char **argv) {
    return run_sections(argc, argv, {
        {"local", section<check_local_accessors, check_work_group_memory, check_scratch>},
            {"private", section<check_private_and_constant, check_byte_functions>},
            {"generic", section<check_generic_pointers, check_casts>},
            {"vectors",
             section<check_vectors<uint8_t, 16>, check_vectors<half, 8>, check_vectors<int, 3>,
                     check_vectors<float, 4>, check_vectors<double, 2>>},
            {"async", section<check_group_copies<int8_t, 1>, check_group_copies<half, 1>,
                              check_group_copies<int, 1>, check_group_copies<double, 1>,
                              check_group_copies<float, 4>>},
#if __LIBSYCL_MAJOR_VERSION < 9
            {"blocks", section<check_sub_group_blocks<uint8_t>, check_sub_group_blocks<int16_t>,
                               check_sub_group_blocks<float>, check_sub_group_blocks<int64_t>>},
#endif
            {"hierarchy", section<check_hierarchy>},
            {"globals", section<check_device_global<plain_global>,
                                check_device_global<image_global>, check_initialized_global>},
    });
}
