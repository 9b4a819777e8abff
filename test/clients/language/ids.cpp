// Every id and size that a work-item can ask for. A failure's inputs are the item's place in the
// launch and, where there is one, the dimension.
#include "language.h"

#include <set>

namespace {

using triple = std::array<size_t, 3>;

template <int D, class Vector = sycl::range<D>> Vector first(triple values) {
    Vector vector;
    for (int d = 0; d < D; d++) {
        vector[d] = values[d];
    }
    return vector;
}

template <int D> std::string describe(sycl::range<D> range) {
    std::string text = std::to_string(range[0]);
    for (int d = 1; d < D; d++) {
        text += "x" + std::to_string(range[d]);
    }
    return text;
}

template <int D> sycl::id<D> unflatten(size_t place, sycl::range<D> range) {
    sycl::id<D> id;
    for (int d = D - 1; d >= 0; d--) {
        id[d] = place % range[d];
        place /= range[d];
    }
    return id;
}

template <int D> size_t flatten(sycl::id<D> id, sycl::range<D> range) {
    size_t place = 0;
    for (int d = 0; d < D; d++) {
        place = place * range[d] + id[d];
    }
    return place;
}

struct answers {
    uint32_t global[3], local[3], group[3], global_range[3], local_range[3], group_range[3];
    uint32_t offset[3], global_linear, local_linear, group_linear;
    uint32_t sub_group, lane, lanes, max_lanes, sub_groups;
};

// SYCL leaves the division into sub-groups open. It must be consistent, and GPUs fill each in turn.
void judge_sub_groups(const sycl::device &device, const std::vector<answers> &group,
                      const std::string &where) {
    const auto sizes = device.get_info<sycl::info::device::sub_group_sizes>();
    std::map<uint32_t, std::set<uint32_t>> members;
    for (const answers &item : group) {
        members[item.sub_group].insert(item.lane);
    }
    size_t distinct = 0;
    for (const auto &[id, lanes] : members) {
        distinct += lanes.size();
    }
    expect("distinct pairs of sub-group and lane" + where, distinct, group.size());
    for (size_t i = 0; i < group.size(); i++) {
        const answers &item = group[i];
        const size_t most = group[0].max_lanes;
        expect("sub-group's local range" + where, item.lanes, members[item.sub_group].size(), i);
        expect("sub-group's group range" + where, item.sub_groups, members.size(), i);
        expect("sub-group's max local range" + where, item.max_lanes, most, i);
        expect("sub-group's id is in range" + where, item.sub_group < item.sub_groups, true, i);
        expect("lane is in range" + where, item.lane < item.lanes && item.lanes <= most, true, i);
        expect("the device lists the max local range" + where,
               std::count(sizes.begin(), sizes.end(), most), 1, most);
        if (device.is_gpu() && most != 0) {
            expect("sub-group's id" + where, item.sub_group, i / most, i);
            expect("lane" + where, item.lane, i % most, i);
        }
    }
}

template <int D> void check_launch(sycl::queue &queue, triple counts, triple shape, triple start) {
    const sycl::range<D> groups = first<D>(counts), local = first<D>(shape);
    const sycl::range<D> global = groups * local;
    const auto offset = first<D, sycl::id<D>>(start);
    shared<answers> all(queue, global.size());
    const sycl::nd_range<D> launch(global, local, offset);
    queue.parallel_for(launch, [=, to = all.get()](sycl::nd_item<D> item) {
        answers &mine = to[flatten(item.get_global_id() - offset, global) % global.size()];
        for (int d = 0; d < D; d++) {
            mine.global[d] = item.get_global_id(d);
            mine.local[d] = item.get_local_id(d);
            mine.group[d] = item.get_group(d);
            mine.global_range[d] = item.get_global_range(d);
            mine.local_range[d] = item.get_local_range(d);
            mine.group_range[d] = item.get_group_range(d);
            mine.offset[d] = item.get_offset()[d];
        }
        mine.global_linear = item.get_global_linear_id();
        mine.local_linear = item.get_local_linear_id();
        mine.group_linear = item.get_group_linear_id();
        const sycl::sub_group sub_group = item.get_sub_group();
        mine.sub_group = sub_group.get_group_linear_id();
        mine.lane = sub_group.get_local_linear_id();
        mine.lanes = sub_group.get_local_linear_range();
        mine.max_lanes = sub_group.get_max_local_range()[0];
        mine.sub_groups = sub_group.get_group_linear_range();
    });
    queue.wait_and_throw();
    const std::string where = " in " + describe(groups) + " groups of " + describe(local) +
                              (start[0] == 0 ? "" : " with an offset");
    std::vector<std::vector<answers>> by_group(groups.size(), std::vector<answers>(local.size()));
    for (size_t i = 0; i < global.size(); i++) {
        const answers &got = all[i];
        const sycl::id<D> id = unflatten(i, global), size = local;
        for (int d = 0; d < D; d++) {
            expect("global id" + where, got.global[d], id[d] + offset[d], i, d);
            expect("local id" + where, got.local[d], id[d] % local[d], i, d);
            expect("group id" + where, got.group[d], id[d] / local[d], i, d);
            expect("global range" + where, got.global_range[d], global[d], i, d);
            expect("local range" + where, got.local_range[d], local[d], i, d);
            expect("group range" + where, got.group_range[d], groups[d], i, d);
            expect("offset" + where, got.offset[d], offset[d], i, d);
        }
        const size_t group = flatten(id / size, groups), place = flatten(id % size, local);
        expect("global linear id" + where, got.global_linear, i, i);
        expect("local linear id" + where, got.local_linear, place, i);
        expect("group linear id" + where, got.group_linear, group, i);
        by_group[group][place] = got;
    }
    for (const auto &group : by_group) {
        judge_sub_groups(queue.get_device(), group, where);
    }
}

template <int D> void check_nd_ranges(sycl::queue &queue) {
    const triple shapes[3][5] = {
        {{1}, {33}, {64}, {100}, {256}},
        {{1, 1}, {3, 11}, {33, 2}, {2, 64}, {16, 16}},
        {{1, 1, 1}, {3, 5, 7}, {33, 1, 2}, {2, 1, 64}, {4, 8, 8}},
    };
    for (triple shape : shapes[D - 1]) {
        check_launch<D>(queue, {3, 2, 4}, shape, {0, 0, 0});
    }
    check_launch<D>(queue, {2, 4, 3}, shapes[D - 1][1], {1000, 7, 50});
}

// The runtime rounds a large, awkward range up, and the kernel must then skip the excess.
template <int D> void check_ranges(sycl::queue &queue) {
    struct answer {
        uint32_t visits, id[3], range[3], linear;
    };
    for (triple shape : {triple{1, 1, 1}, {7, 5, 3}, {1031, 3, 2}, {2, 1031, 3}, {4099, 1, 1}}) {
        for (triple start : {triple{0, 0, 0}, {5, 300, 11}}) {
            const sycl::range<D> range = first<D>(shape);
            const auto offset = first<D, sycl::id<D>>(start);
            const size_t count = range.size();
            shared<answer> all(queue, count + 1);
            std::fill_n(all.get(), count + 1, answer{});
            auto kernel = [=, to = all.get()](sycl::item<D> item) {
                answer &mine = to[std::min(flatten(item.get_id() - offset, range), count)];
                mine.visits++;
                mine.linear = item.get_linear_id();
                for (int d = 0; d < D; d++) {
                    mine.id[d] = item.get_id(d);
                    mine.range[d] = item.get_range(d);
                }
            };
            queue.submit([&](sycl::handler &handler) {
                if (start[0] == 0) {
                    handler.parallel_for(range, kernel);
                } else {
                    handler.parallel_for(range, offset, [=](sycl::item<D> item) { kernel(item); });
                }
            });
            queue.wait_and_throw();
            const std::string where =
                " in a range of " + describe(range) + (start[0] == 0 ? "" : " with an offset");
            expect("visits outside" + where, all[count].visits, 0);
            for (size_t i = 0; i < count; i++) {
                expect("visits" + where, all[i].visits, 1, i);
                expect("linear id" + where, all[i].linear, i, i);
                for (int d = 0; d < D; d++) {
                    expect("id" + where, all[i].id[d], unflatten(i, range)[d] + offset[d], i, d);
                    expect("range" + where, all[i].range[d], range[d], i, d);
                }
            }
        }
    }
}

} // namespace

int main(int argc, char **argv) {
    return run_sections(
        argc, argv,
        {
            {"nd_range", section<check_nd_ranges<1>, check_nd_ranges<2>, check_nd_ranges<3>>},
            {"range", section<check_ranges<1>, check_ranges<2>, check_ranges<3>>},
        });
}
