// Kernels that are written out and launched by name: a plain one, and one whose groups all meet.
#include <stdio.h>
#include <yoke/yoke.h>

// clang-format off
YOKE_SOURCE(kernels,
    YOKE_KERNEL(saxpy, (float, a), (YOKE_GLOBAL const float *, x), (YOKE_GLOBAL float *, y)) {
        size_t i = yoke_global_id(0);
        y[i] += a * x[i];
    }

    YOKE_GRID_KERNEL(normalise, (uint64_t, n), (YOKE_GLOBAL float *, x), (YOKE_GLOBAL float *, sum)) {
        YOKE_LOCAL_ARRAY(float, partial, 1);
        if (yoke_local_id(0) == 0) {
            partial[0] = 0;
        }
        yoke_group_barrier();
        for (size_t i = yoke_global_id(0); i < n; i += yoke_global_size(0)) {
            yoke_local_atomic_add_f32(partial, x[i]);
        }
        yoke_group_barrier();
        if (yoke_local_id(0) == 0) {
            yoke_atomic_add_f32(sum, partial[0]);
        }
        yoke_grid_barrier();
        for (size_t i = yoke_global_id(0); i < n; i += yoke_global_size(0)) {
            x[i] /= *sum;
        }
    }
);
// clang-format on

int main(void) {
    const uint64_t n = 4096;
    float a = 3, least = 1, most = 0, *x = NULL, *y = NULL, *sum = NULL;
    bool failed = yoke_enter(yoke_open(NULL)) || !(x = yoke_calloc(YOKE_DEVICE, n, sizeof *x)) ||
                  !(y = yoke_calloc(YOKE_DEVICE, n, sizeof *y)) ||
                  !(sum = yoke_calloc(YOKE_DEVICE, 1, sizeof *sum)) ||
                  yoke_for_each((i, n), (x), x[i] = 1) ||
                  yoke_launch(kernels, saxpy, (n), (0), (a, x, y)) ||
                  yoke_launch_cooperative(kernels, normalise, n, 0, (n, y, sum)) ||
                  yoke_for_each((i, n), (y, YOKE_MIN(least), YOKE_MAX(most)), {
                      least = min(least, y[i]);
                      most = max(most, y[i]);
                  });
    if (failed || yoke_free(x) || yoke_free(y) || yoke_free(sum)) {
        fprintf(stderr, "kernels: %s\n", yoke_error());
        return 1;
    }
    printf("shares from 1/%.0f to 1/%.0f\n", 1 / least, 1 / most);
    return 0;
}
