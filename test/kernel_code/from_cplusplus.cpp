// libyoke's macros in C++17.
#include "expect.h"

#include <vector>

#define SCALE 3

// clang-format off
YOKE_COMMON(pairs,
    typedef struct { float low, high; } pair_t;
    YOKE_FUNCTION float spread(pair_t pair) { return sqrt(pair.high - pair.low); }
);
YOKE_SOURCE(kernels,
    YOKE_GROUP_KERNEL(reverse, (YOKE_GLOBAL double *, x), (YOKE_LOCAL_ARGUMENT(double), cells), (double, add)) {
        cells[yoke_local_id(0)] = x[yoke_global_id(0)];
        yoke_group_barrier();
        x[yoke_global_id(0)] = cells[yoke_local_size(0) - 1 - yoke_local_id(0)] + add;
    }
    YOKE_GRID_KERNEL(set, (YOKE_GLOBAL double *, x)) { x[0] = 8; }
);
// clang-format on

enum class side : uint8_t {
    right = 2
};

template <class Real> class field {
  public:
    explicit field(int size)
        : count(size),
          cells(static_cast<Real *>(must(yoke_calloc(YOKE_DEVICE, size, sizeof(Real))))) {
    }
    field(const field &) = delete;
    ~field() {
        yoke_free(cells);
    }
    void fill(const Real &step) {
        EXPECT_OK(yoke_for_each((i, count), (cells, step), cells[i] = step * i));
    }
    Real total() const {
        Real sum = 0;
        const Real *x = cells;
        EXPECT_OK(yoke_for_each((i, count), (x, YOKE_SUM(sum)), sum += x[i]));
        return sum;
    }

    int count;
    Real *cells;
};

static void items() {
    const pair_t pair = {1, 10};
    const std::vector<int> numbers = {5, 6};
    const auto [on, turn] = std::pair(true, side::right);
    constexpr int rows = 4;
    long sum = 0;
    EXPECT_OK(
        yoke_for_each((i, on),
                      (pairs, YOKE_TYPED(pair_t, pair), YOKE_NAMED(n, numbers.size() + 1), on, turn,
                       YOKE_MACRO(SCALE), YOKE_FIXED(rows), YOKE_NAMED(total, YOKE_SUM(sum))),
                      char cells[rows] = {0};
                      total += (long)spread(pair) + 10 * n + 100 * on + 1000 * turn +
                               10000 * SCALE + 100000 * sizeof cells));
    EXPECT(sum == 432133 && spread(pair) == 3);
    EXPECT_ERROR("write YOKE_TYPED", yoke_for_each((i, 1), (pair), (void)pair));
    const double *fixed = nullptr;
    EXPECT_ERROR("does not compile", yoke_for_each((i, 1), (fixed), *fixed = 1));
}

static void views() {
    yoke_block_t block = {};
    yoke_block_t mirror = {};
    yoke_view_t wrapped;
    std::vector<int> copy(6);
    const int columns = 3;
    EXPECT_OK(yoke_block_create(&block, YOKE_DEVICE, int, 1) ||
              yoke_block_reinit(&block, columns, 2));
    EXPECT_OK(yoke_for_each_2d((i, columns), (j, 2), (YOKE_VIEW(int, block)),
                               yoke_at(block, i, j) = (int)(i + 10 * j)));
    EXPECT_OK(yoke_view_wrap(&wrapped, copy.data(), columns, 2) ||
              yoke_deep_copy(wrapped, block.view));
    EXPECT_OK(yoke_block_mirror(&mirror, &block));
    EXPECT(copy[5] == 12 && yoke_element(int, mirror.view, 1, 1) == 11);
    EXPECT_OK(yoke_block_destroy(&block) || yoke_block_destroy(&mirror));
}

static void launches() {
    field<double> x(4);
    double found[4];
    yoke_occupancy_t occupancy;
    x.fill(0.5);
    EXPECT(x.total() == 3);
    EXPECT_OK(
        yoke_launch(kernels, reverse, (x.count), (4), (x.cells, YOKE_LOCAL_BYTES(x.count * 8), 1)));
    EXPECT_OK(yoke_launch_cooperative(kernels, set, 1, 1, (x.cells + 1)));
    EXPECT_OK(yoke_for_each((i, 5), (YOKE_MAX_INTO(most, x.cells + 2)), most = max(most, i)));
    EXPECT_OK(yoke_copy(found, x.cells, sizeof found));
    EXPECT(found[0] == 2.5 && found[1] == 8 && found[2] == 4 && found[3] == 1);
    EXPECT(!yoke_occupancy(&occupancy, kernels, set, 1, (0)) && occupancy.groups > 0);
}

static void algorithms() {
    field<int> keys(10);
    field<int> values(10);
    int64_t count = 0;
    int sum = 0;
    keys.fill(-1);
    EXPECT_OK(yoke_inclusive_scan(values.cells, keys.cells, 10));
    EXPECT_OK(yoke_sort_by_key(keys.cells, values.cells, 10));
    const int *sums = values.cells;
    EXPECT_OK(yoke_compact(keys.cells, &count, (i, 5), (sums), sums[i] < -30));
    EXPECT_OK(yoke_for_each_team((row, 2), 4, (sums, YOKE_SUM(sum)),
                                 yoke_team_for(j, 0, 2) sum += sums[j]));
    EXPECT(count == 2 && sum == 2 * (-45 - 36));
}

int main() {
    enter_best();
    items();
    views();
    launches();
    algorithms();
    field<float> single(3);
    single.fill(2);
    EXPECT(single.total() == 6);
    return conclude();
}
