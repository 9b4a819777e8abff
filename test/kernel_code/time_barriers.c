// Times kernels with group barriers on the best device, and checks their results. It is a
// benchmark, and no test runs it.
#include "expect.h"

#include <time.h>

#define COUNT (1 << 22)
#define GROUP 256
#define ROUNDS 15

// clang-format off
YOKE_SOURCE(kernels,
    YOKE_GROUP_KERNEL(doubling_scan, (YOKE_GLOBAL const int *, in), (YOKE_GLOBAL int *, out)) {
        YOKE_LOCAL_ARRAY(int, cells, 256);
        size_t me = yoke_local_id(0);
        cells[me] = in[yoke_global_id(0)];
        yoke_group_barrier();
        for (size_t step = 1; step < yoke_local_size(0); step *= 2) {
            int before = me >= step ? cells[me - step] : 0;
            yoke_group_barrier();
            cells[me] += before;
            yoke_group_barrier();
        }
        out[yoke_global_id(0)] = cells[me];
    }
    YOKE_GROUP_KERNEL(tree_scan, (YOKE_GLOBAL const int *, in), (YOKE_GLOBAL int *, out)) {
        YOKE_LOCAL_ARRAY(int, cells, 256);
        int me = (int)yoke_local_id(0);
        cells[me] = in[yoke_global_id(0)];
        for (int step = 1; step < 256; step *= 2) {
            yoke_group_barrier();
            int at = (me + 1) * 2 * step - 1;
            if (at < 256) cells[at] += cells[at - step];
        }
        for (int step = 64; step > 0; step /= 2) {
            yoke_group_barrier();
            int at = (me + 1) * 2 * step - 1;
            if (at + step < 256) cells[at + step] += cells[at];
        }
        yoke_group_barrier();
        out[yoke_global_id(0)] = cells[me];
    }
    YOKE_GROUP_KERNEL(sum, (YOKE_GLOBAL const int *, in), (YOKE_GLOBAL int *, out)) {
        YOKE_LOCAL_ARRAY(int, cells, 256);
        size_t me = yoke_local_id(0);
        cells[me] = in[yoke_global_id(0)];
        for (size_t left = yoke_local_size(0) / 2; left > 0; left /= 2) {
            yoke_group_barrier();
            if (me < left) cells[me] += cells[me + left];
        }
        if (me == 0) out[yoke_global_id(0) + 255] = cells[0];
    }
);
// clang-format on

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static yoke_status_t run(int kernel, const int *in, int *out) {
    return kernel == 0   ? yoke_launch(kernels, doubling_scan, (COUNT), (GROUP), (in, out))
           : kernel == 1 ? yoke_launch(kernels, tree_scan, (COUNT), (GROUP), (in, out))
                         : yoke_launch(kernels, sum, (COUNT), (GROUP), (in, out));
}

int main(void) {
    static const char *const names[] = {"scan by doubling", "scan by a tree", "sum by a tree"};
    enter_best();
    int *in = must(yoke_alloc(YOKE_DEVICE, COUNT * sizeof *in));
    EXPECT_OK(yoke_for_each((i, COUNT), (in), in[i] = i % 256));
    for (int kernel = 0; kernel < 3; kernel++) {
        int *out = must(yoke_calloc(YOKE_DEVICE, COUNT, sizeof *out));
        double best = INFINITY;
        for (int round = 0; round < ROUNDS; round++) {
            double start = now();
            EXPECT_OK(run(kernel, in, out) || yoke_wait());
            best = fmin(best, now() - start);
        }
        int last = 0;
        EXPECT(!yoke_copy(&last, out + COUNT - 1, sizeof last) && last == 255 * 128);
        printf("%s: %.1f ms\n", names[kernel], best);
        EXPECT_OK(yoke_free(out));
    }
    EXPECT_OK(yoke_free(in));
    return conclude();
}
