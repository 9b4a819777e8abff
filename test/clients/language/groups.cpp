// The algorithms of work-groups and sub-groups. A failure's inputs are the size of the work-group,
// the size of the group that took part, and the item's place in that.
#include "language.h"

#include <numeric>

namespace {

using item = sycl::nd_item<3>;

constexpr size_t group_count = 2, most_items = group_count * 256;
const sycl::range<3> shapes[] = {{1, 1, 1}, {1, 1, 33}, {1, 1, 100}, {1, 1, 256}, {3, 5, 7}};

struct position {
    uint32_t sub_group, lane;
};

// One group's items in order, as indices into the launch.
struct members {
    bool is_sub_group, is_one_row;
    size_t work_group_size;
    std::vector<size_t> items;

    template <class Got, class Wanted>
    void expect(const std::string &title, size_t place, Got got, Wanted wanted) const {
        ::expect(title + (is_sub_group ? ", sub-group" : ", work-group"), got, wanted,
                 work_group_size, items.size(), place);
    }
};

// Runs kernel(item, index) in each shape, and then judge(members) for every group of both kinds.
template <class Kernel, class Judge>
void in_each_shape(sycl::queue &queue, Kernel kernel, Judge judge) {
    shared<position> positions(queue, most_items);
    for (sycl::range<3> shape : shapes) {
        const sycl::nd_range<3> launch(shape * sycl::range<3>(1, 1, group_count), shape);
        const size_t size = shape.size();
        queue.parallel_for(launch, [=, to = positions.get()](item it) {
            const size_t i = it.get_group_linear_id() * size + it.get_local_linear_id();
            to[i] = {it.get_sub_group().get_group_linear_id(),
                     it.get_sub_group().get_local_linear_id()};
            kernel(it, i);
        });
        queue.wait_and_throw();
        for (size_t start = 0; start < group_count * size; start += size) {
            members whole = {false, shape[2] == size, size, {}};
            std::map<uint32_t, std::map<uint32_t, size_t>> sub_groups;
            for (size_t i = start; i < start + size; i++) {
                whole.items.push_back(i);
                sub_groups[positions[i].sub_group][positions[i].lane] = i;
            }
            judge(whole);
            for (const auto &[id, lanes] : sub_groups) {
                members part = {true, true, size, {}};
                for (auto [lane, i] : lanes) {
                    part.items.push_back(i);
                }
                judge(part);
            }
        }
    }
}

enum operation {
    plus,
    multiplies,
    minimum,
    maximum,
    bit_and,
    bit_or,
    bit_xor,
    operations
};
const char *const operation_names[] = {"plus", "multiplies", "minimum", "maximum",
                                       "and",  "or",         "xor"};

template <class T, class Visit> void for_each_operation(Visit visit) {
    if constexpr (std::is_same_v<T, bool>) {
        visit(bit_and, sycl::logical_and<T>());
        visit(bit_or, sycl::logical_or<T>());
    } else {
        visit(plus, sycl::plus<T>());
        visit(multiplies, sycl::multiplies<T>());
        visit(minimum, sycl::minimum<T>());
        visit(maximum, sycl::maximum<T>());
        if constexpr (std::is_integral_v<T>) {
            visit(bit_and, sycl::bit_and<T>());
            visit(bit_or, sycl::bit_or<T>());
            visit(bit_xor, sycl::bit_xor<T>());
        }
    }
}

// Any order of combining these gives the same result, and no signed one overflows.
template <class T> T make_operand(int op, size_t i) {
    const int64_t bits = scramble(op * most_items + i);
    if constexpr (std::is_same_v<T, bool>) {
        return (bits % 23 == 0) == (op == bit_or);
    } else if (op == multiplies) {
        return std::is_unsigned_v<T> ? T(bits | 1) : T((bits < 0 ? -1 : 1) * (i % 47 == 3 ? 2 : 1));
    } else if constexpr (is_floating<T>) {
        return from_real<T>(
            bits % (sizeof(T) == 2 ? op == plus ? 8 : 2000 : int64_t(1) << (4 * sizeof(T) - 1)) /
            2.0L);
    } else if (op == bit_and || op == bit_or) {
        const T bit =
            i % (16 / sizeof(T)) == 1 ? T(uint64_t(1) << uint64_t(bits) % (8 * sizeof(T))) : 0;
        return op == bit_or ? bit : ~bit;
    } else {
        return op == plus && std::is_signed_v<T> ? T(T(bits) / (sizeof(T) == 1 ? 40 : 256))
                                                 : T(bits);
    }
}

template <class T, bool HasWorkGroupScans = true> void check_arithmetic(sycl::queue &queue) {
    struct slot {
        T operand, results[2][3];
    };
    shared<slot[operations]> slots(queue, most_items);
    for (size_t i = 0; i < most_items * operations; i++) {
        slots[i / operations][i % operations].operand =
            make_operand<T>(i % operations, i / operations);
    }
    auto kernel = [all = slots.get()](item it, size_t i) {
        for_each_operation<T>([&](int op, auto combine) {
            auto collect = [&, x = all[i][op].operand](auto group, T *to) {
                to[0] = sycl::reduce_over_group(group, x, combine);
                if constexpr (HasWorkGroupScans ||
                              std::is_same_v<decltype(group), sycl::sub_group>) {
                    to[1] = sycl::inclusive_scan_over_group(group, x, combine);
                    to[2] = sycl::exclusive_scan_over_group(group, x, combine);
                }
            };
            collect(it.get_group(), all[i][op].results[0]);
            collect(it.get_sub_group(), all[i][op].results[1]);
        });
    };
    in_each_shape(queue, kernel, [&](const members &group) {
        for_each_operation<T>([&](int op, auto combine) {
            const std::string of =
                std::string(" by ") + operation_names[op] + " of " + type_name<T>();
            auto got = [&](size_t place) {
                return slots[group.items[place]][op].results[group.is_sub_group];
            };
            // In Intel's CPU runtime, a work-group's scan by `and` goes wrong after the first row.
            const bool is_intels_fault = is_intels_cpu && op == bit_and && !group.is_one_row;
            T total = sycl::known_identity_v<decltype(combine), T>;
            for (size_t place = 0; place < group.items.size(); place++) {
                const T before = total;
                total = combine(total, slots[group.items[place]][op].operand);
                if ((HasWorkGroupScans || group.is_sub_group) && !is_intels_fault) {
                    group.expect("exclusive scan" + of, place, got(place)[2], before);
                    group.expect("inclusive scan" + of, place, got(place)[1], total);
                }
            }
            for (size_t place = 0; place < group.items.size(); place++) {
                group.expect("reduce" + of, place, got(place)[0], total);
            }
        });
    });
}

// Intel's CPU runtime cannot link a work-group's logical scans. Each kernel is a module of its own,
// so the others still run there.
void check_logic(sycl::queue &queue) {
    is_intels_cpu ? check_arithmetic<bool, false>(queue) : check_arithmetic<bool>(queue);
}

struct odd_struct {
    int16_t parts[7];
};

// Values are compared as bytes, so a failure shows the first byte that differs.
template <class T> void check_movement(sycl::queue &queue, const std::string &type) {
    enum {
        given,
        whole_first,
        whole_last,
        first,
        last,
        left,
        right,
        select,
        permute,
        columns
    };
    shared<T[columns]> values(queue, most_items);
    auto *bytes = reinterpret_cast<uint8_t *>(values.get());
    for (size_t i = 0; i < most_items * columns * sizeof(T); i++) {
        bytes[i] = scramble(i) & 0xbf; // No NaN, whose bits a move may change.
    }
    auto kernel = [all = values.get()](item it, size_t i) {
        const sycl::sub_group group = it.get_sub_group();
        const uint32_t lane = group.get_local_linear_id(), lanes = group.get_local_linear_range();
        const T x = all[i][given];
        all[i][whole_first] = sycl::group_broadcast(it.get_group(), x);
        all[i][whole_last] =
            sycl::group_broadcast(it.get_group(), x, it.get_local_range().size() - 1);
        all[i][first] = sycl::group_broadcast(group, x);
        all[i][last] = sycl::group_broadcast(group, x, lanes - 1);
        all[i][left] = sycl::shift_group_left(group, x, 3);
        all[i][right] = sycl::shift_group_right(group, x, 2);
        all[i][select] = sycl::select_from_group(group, x, (5 * lane + 3) % lanes);
        all[i][permute] = sycl::permute_group_by_xor(group, x, 5);
    };
    in_each_shape(queue, kernel, [&](const members &group) {
        const size_t size = group.items.size();
        for (size_t place = 0; place < size; place++) {
            auto compare = [&](const char *name, int column, size_t source) {
                if (source < size) {
                    auto *got = reinterpret_cast<uint8_t *>(&values[group.items[place]][column]);
                    auto *wanted = reinterpret_cast<uint8_t *>(&values[group.items[source]][given]);
                    auto [a, b] = std::mismatch(got, got + sizeof(T) - 1, wanted);
                    group.expect(name + (" of " + type), place, *a, *b);
                }
            };
            compare("broadcast from the first", group.is_sub_group ? first : whole_first, 0);
            compare("broadcast from the last", group.is_sub_group ? last : whole_last, size - 1);
            if (group.is_sub_group) {
                compare("shift left by 3", left, place + 3);
                compare("shift right by 2", right, place - 2);
                compare("select", select, (5 * place + 3) % size);
                compare("permute by xor 5", permute, place ^ 5);
            }
        }
    });
}

template <class T, int N = 1> void check_moving(sycl::queue &queue) {
    check_movement<pack<T, N>>(queue, type_name<T>(N));
}

void check_moving_structs(sycl::queue &queue) {
    check_movement<odd_struct>(queue, "a struct");
}

template <int D> void check_broadcast_by_id(sycl::queue &queue) {
    sycl::range<D> shape;
    sycl::id<D> source;
    size_t wanted = 0;
    for (int d = 0; d < D; d++) {
        shape[d] = 7 - 2 * d;
        source[d] = 4 - d;
        wanted = wanted * shape[d] + source[d];
    }
    shared<int> got(queue, shape.size());
    queue.parallel_for(sycl::nd_range<D>(shape, shape), [=, to = got.get()](sycl::nd_item<D> it) {
        const int i = it.get_local_linear_id();
        to[i] = sycl::group_broadcast(it.get_group(), i, source);
    });
    queue.wait_and_throw();
    for (size_t i = 0; i < shape.size(); i++) {
        expect("broadcast by an id of " + std::to_string(D) + " dimensions", got[i], wanted, i);
    }
}

// The rounds' predicates hold for none, for all, for few and for most.
bool holds(int round, size_t i) {
    return round < 2 ? round == 1 : (i % 67 == 32) == (round == 2);
}

void check_votes(sycl::queue &queue) {
    struct votes {
        bool any[2], all[2], none[2];
        uint64_t ballot;
        uint32_t count;
    };
    shared<votes[4]> results(queue, most_items);
    auto kernel = [all = results.get()](item it, size_t i) {
        for (int round = 0; round < 4; round++) {
            votes &mine = all[i][round];
            auto vote = [&](auto group, int kind) {
                mine.any[kind] = sycl::any_of_group(group, holds(round, i));
                mine.all[kind] = sycl::all_of_group(group, holds(round, i));
                mine.none[kind] = sycl::none_of_group(group, holds(round, i));
            };
            vote(it.get_group(), 0);
            vote(it.get_sub_group(), 1);
            const auto mask = sycl::ext::oneapi::group_ballot(it.get_sub_group(), holds(round, i));
            mask.extract_bits(mine.ballot);
            mine.count = mask.count();
        }
    };
    in_each_shape(queue, kernel, [&](const members &group) {
        const size_t size = group.items.size();
        for (int round = 0, kind = group.is_sub_group; round < 4; round++) {
            uint64_t ballot = 0, count = 0;
            for (size_t place = 0; place < size; place++) {
                ballot |= uint64_t(holds(round, group.items[place])) << place % 64;
                count += holds(round, group.items[place]);
            }
            for (size_t place = 0; place < size; place++) {
                const votes &got = results[group.items[place]][round];
                group.expect("any_of", place, got.any[kind], count != 0);
                group.expect("all_of", place, got.all[kind], count == size);
                group.expect("none_of", place, got.none[kind], count == 0);
                if (group.is_sub_group) {
                    group.expect("group_ballot", place, got.ballot, ballot);
                    group.expect("group_ballot's count", place, got.count, count);
                }
            }
        }
    });
}

// Each collective feeds the next with no barrier between, so one that reuses memory early shows.
void check_loop(sycl::queue &queue) {
    shared<uint32_t[2]> results(queue, most_items);
    auto kernel = [all = results.get(), rounds = 9](item it, size_t i) {
        auto iterate = [&](auto group) {
            uint32_t x = i;
            for (int round = 0; round < rounds; round++) {
                x += sycl::reduce_over_group(group, x, sycl::plus<>());
                x ^= sycl::reduce_over_group(group, x, sycl::maximum<>()) / 2;
                x += sycl::exclusive_scan_over_group(group, x, 3U, sycl::plus<>());
                x = 3 * x + sycl::group_broadcast(group, x, round % group.get_local_linear_range());
            }
            return x;
        };
        all[i][0] = iterate(it.get_group());
        all[i][1] = iterate(it.get_sub_group());
    };
    in_each_shape(queue, kernel, [&](const members &group) {
        std::vector<uint32_t> xs(group.items.begin(), group.items.end());
        auto change = [&](auto to) { std::transform(xs.begin(), xs.end(), xs.begin(), to); };
        for (int round = 0; round < 9; round++) {
            change(
                [sum = std::accumulate(xs.begin(), xs.end(), 0U)](uint32_t x) { return x + sum; });
            change([top = *std::max_element(xs.begin(), xs.end())](uint32_t x) {
                return x ^ top / 2;
            });
            change([sum = 3U](uint32_t x) mutable { return sum += x; });
            change([one = xs[round % xs.size()]](uint32_t x) { return 3 * x + one; });
        }
        for (size_t place = 0; place < xs.size(); place++) {
            group.expect("collectives in a loop", place,
                         results[group.items[place]][group.is_sub_group], xs[place]);
        }
    });
}

void check_joint(sycl::queue &queue) {
    constexpr int length = 301;
    struct answers {
        int sum, any, all, none;
    };
    shared<int> input(queue, length);
    shared<answers[2]> results(queue, most_items);
    shared<int[2][2][length]> scans(queue, group_count);
    for (int i = 0; i < length; i++) {
        input[i] = i == length - 1 ? 5000 : int(1000 * seeded(i));
    }
    auto kernel = [in = input.get(), all = results.get(), out = scans.get()](item it, size_t i) {
        auto run = [&](auto group, int kind, bool scans_too) {
            auto is_large = [](int x) { return x > 1000; };
            all[i][kind] = {sycl::joint_reduce(group, in, in + length, 7, sycl::plus<>()),
                            sycl::joint_any_of(group, in, in + length, is_large),
                            sycl::joint_all_of(group, in, in + length, is_large),
                            sycl::joint_none_of(group, in, in + length - 1, is_large)};
            if (auto &to = out[it.get_group_linear_id()][kind]; scans_too) {
                sycl::joint_inclusive_scan(group, in, in + length, to[0], sycl::plus<>());
                sycl::joint_exclusive_scan(group, in, in + length, to[1], 7, sycl::plus<>());
            }
        };
        const sycl::sub_group part = it.get_sub_group();
        run(it.get_group(), 0, true);
        run(part, 1, part.get_group_linear_id() + 1 == part.get_group_linear_range());
    };
    in_each_shape(queue, kernel, [&](const members &group) {
        const auto &scan = scans[group.items[0] / group.work_group_size][group.is_sub_group];
        int sum = 0;
        for (int at = 0; at < length; at++) {
            group.expect("joint_exclusive_scan", at, scan[1][at], 7 + sum);
            sum += input[at];
            group.expect("joint_inclusive_scan", at, scan[0][at], sum);
        }
        for (size_t place = 0; place < group.items.size(); place++) {
            const answers &got = results[group.items[place]][group.is_sub_group];
            group.expect("joint_reduce", place, got.sum, 7 + sum);
            group.expect("joint_any_of", place, got.any, true);
            group.expect("joint_all_of", place, got.all, false);
            group.expect("joint_none_of", place, got.none, true);
        }
    });
}

// The runtime chooses its method by the type, the operation and the kind of range.
void check_reductions(sycl::queue &queue) {
    struct totals {
        int sum;
        double real_sum;
        int16_t most;
        uint64_t bits;
    };
    shared<totals> result(queue, 1);
    totals &got = result[0];
    auto either = [](uint64_t a, uint64_t b) { return a ^ b; };
    for (size_t size : {1, 33, 100, 256}) {
        const size_t count = 37 * size;
        const sycl::nd_range<1> launch(count, size);
        totals wanted = got = {5, 0.5, -30000, 9};
        queue.parallel_for(sycl::range<1>(count), sycl::reduction(&got.sum, sycl::plus<>()),
                           [](sycl::id<1> i, auto &sum) { sum += int(i); });
        queue.parallel_for(
            launch, sycl::reduction(&got.real_sum, sycl::plus<>()),
            [](sycl::nd_item<1> it, auto &sum) { sum += it.get_global_id(0) / 4.0; });
        queue.parallel_for(launch, sycl::reduction(&got.most, sycl::maximum<>()),
                           sycl::reduction(&got.bits, uint64_t(0), either),
                           [](sycl::nd_item<1> it, auto &most, auto &bits) {
                               most.combine(int16_t(scramble(it.get_global_id(0))));
                               bits.combine(scramble(it.get_global_id(0)));
                           });
        queue.wait_and_throw();
        for (size_t i = 0; i < count; i++) {
            wanted = {wanted.sum + int(i), wanted.real_sum + i / 4.0,
                      std::max(wanted.most, int16_t(scramble(i))), wanted.bits ^ scramble(i)};
        }
        expect("reduction by plus of int32, over a range", got.sum, wanted.sum, count);
        expect("reduction by plus of float64", got.real_sum, wanted.real_sum, size);
        expect("reduction by maximum of int16", got.most, wanted.most, size);
        expect("reduction by a lambda of uint64", got.bits, wanted.bits, size);
    }
}

template <class... Types> constexpr auto arithmetic = section<check_arithmetic<Types>...>;

} // namespace

int main(int argc, char **argv) {
    return run_sections(
        argc, argv,
        {
            {"narrow", arithmetic<int8_t, uint8_t, int16_t, uint16_t>},
            {"logical", section<check_logic>},
            {"wide", arithmetic<int32_t, uint32_t, int64_t, uint64_t>},
            {"floating", arithmetic<half, float, double>},
            {"moves",
             section<check_moving<int8_t>, check_moving<uint16_t>, check_moving<half>,
                     check_moving<int>, check_moving<float>, check_moving<int64_t>,
                     check_moving<double>, check_moving<uint8_t, 2>, check_moving<float, 4>,
                     check_moving<int64_t, 2>, check_moving_structs>},
            {"broadcast",
             section<check_broadcast_by_id<1>, check_broadcast_by_id<2>, check_broadcast_by_id<3>>},
            {"votes", section<check_votes>},
            {"loop", section<check_loop>},
            {"joint", section<check_joint>},
            {"reduction", section<check_reductions>},
        });
}
