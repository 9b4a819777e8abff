// mistaken NAME makes one mistake, for test_debugging.py, which finds lines by their comments.
#include <stdio.h>
#include <string.h>
#include <yoke/yoke.h>

// clang-format off
YOKE_SOURCE(kernels,
    YOKE_FUNCTION double weight(double half) {
        return half + 1; // in the helper
    }
    YOKE_GROUP_KERNEL(rotate, (YOKE_GLOBAL double *, y), (int, at)) {
        double own[3] = {1, 2, 3};
        own[at] = y[0]; // past a private array
        yoke_group_barrier();
        y[yoke_local_id(0) + 1] = own[yoke_local_id(0)];
    }
);

static yoke_status_t fill(double *y, int n) {
    return yoke_for_each((i, n), (kernels, y), {
        double class = 2.0 * i; // first of the body
        class = weight(class); // second of the body
        y[i] = class; // the store
    });
}
// clang-format on

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    yoke_block_t plate;
    if (yoke_enter(yoke_open(NULL)) ||
        yoke_block_create(&plate, YOKE_DEVICE, double, 4, 2)) { // plate
        return puts(yoke_error());
    }
    double *y = plate.view.data;
    yoke_status_t status = fill(y, strcmp(name, "overrun") == 0 ? 9 : 8);
    if (strcmp(name, "barrier") == 0 || strcmp(name, "private") == 0) {
        status = yoke_launch(kernels, rotate, (3), (3), (y, *name == 'p' ? 3 : 2));
    } else if (strcmp(name, "assert") == 0) {
        status = yoke_for_each((i, 8), (y), assert(y[i] < 0));
    } else if (strcmp(name, "element") == 0) {
        yoke_wait();
        printf("%g\n", yoke_element(double, plate.view, argc + 2, 0)); // on the host
    } else if (strcmp(name, "leak") == 0) {
        for (int i = 0; i < 3; i++) {
            yoke_realloc(yoke_alloc(YOKE_HOST, 1), 100); // in a loop
        }
        return 0;
    }
    return yoke_block_destroy(&plate) || status;
}
