// The variant that the others' checksums are held against.
#include "tools/bench/kernels_on_cpu.h"
#include "tools/bench/kernels_suite.h"

#include <math.h>

#define OMP(...)
#define THREAD 0
#define THREADS 1
#define MOST_THREADS 1
#define AS_CODE(...) __VA_ARGS__

FUNCTIONS_ON_CPU(AS_CODE)

// Out of line, so that no repetition is optimised away.
__attribute__((noinline)) static void run_once(struct problem *problem, enum kernel kernel) {
    KERNELS_ON_CPU(AS_CODE)
}

static ur_result_t run(struct variant *variant, struct problem *problem, size_t repetitions) {
    (void)variant;
    for (size_t i = 0; i < repetitions; i++) {
        run_once(problem, problem->kernel);
    }
    return UR_RESULT_SUCCESS;
}

void variant_open_sequential(struct variant *variant) {
    *variant = (struct variant){.name = "sequential", .run = run, .is_sequential = true};
}
