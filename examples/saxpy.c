#include <stdio.h>
#include <yoke/yoke.h>

int main(void) {
    const size_t n = 1000000;
    float a = 2, last = 0, *x = NULL, *y = NULL;
    bool failed = yoke_enter(yoke_open(NULL)) || // The best device.
                  !(x = yoke_calloc(YOKE_DEVICE, n, sizeof *x)) ||
                  !(y = yoke_calloc(YOKE_DEVICE, n, sizeof *y)) ||
                  yoke_for_each((i, n), (x, y), x[i] = i, y[i] = 1) ||
                  yoke_for_each((i, n), (a, x, y), y[i] += a * x[i]) ||
                  yoke_copy(&last, &y[n - 1], sizeof last);
    if (failed || yoke_free(x) || yoke_free(y)) {
        fprintf(stderr, "saxpy: %s\n", yoke_error());
        return 1;
    }
    printf("y[%zu] = %.0f\n", n - 1, last);
    return 0;
}
