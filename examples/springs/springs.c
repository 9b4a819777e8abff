// Kernels in a file of their own, which get a macro and a constant from the program.
#include "chain.kernels.h"
#include "spring.h"

#include <stdio.h>

#define REACH 2

int main(void) {
    const int masses = 1000;
    const spring_t spring = {.stiffness = 3, .rest = 0.5};
    double first = 0, *x = NULL, *force = NULL;
    bool failed = yoke_enter(yoke_open(NULL)) ||
                  !(x = yoke_calloc(YOKE_DEVICE, masses, sizeof *x)) ||
                  !(force = yoke_calloc(YOKE_DEVICE, masses, sizeof *force)) ||
                  yoke_for_each((i, masses), (x), x[i] = i) ||
                  yoke_launch(chain_kernels, pull, (masses), (0),
                              (YOKE_MACRO(REACH), YOKE_FIXED(masses), spring, x, force)) ||
                  yoke_copy(&first, force, sizeof first);
    if (failed || yoke_free(x) || yoke_free(force)) {
        fprintf(stderr, "springs: %s\n", yoke_error());
        return 1;
    }
    printf("the first mass is pulled by %g, of which %g is its neighbour's\n", first,
           tension(spring, 1));
    return 0;
}
