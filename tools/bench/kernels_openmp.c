// The host's baseline, with as many threads as the host adapter has.
#include "tools/bench/kernels_on_cpu.h"
#include "tools/bench/kernels_suite.h"
#include "tools/bench/openmp.h"

#include <dlfcn.h>

#define AS_TEXT(...) #__VA_ARGS__
#define EXPANDED(...) AS_TEXT(__VA_ARGS__)

// clang-format off
static const char source[] =
    "#include <math.h>\n"
    "#include <omp.h>\n"
    "#include <stdint.h>\n"
    "#define PRAGMA(...) _Pragma(#__VA_ARGS__)\n"
    "#define OMP(...) PRAGMA(omp __VA_ARGS__)\n"
    "#define THREAD omp_get_thread_num()\n"
    "#define THREADS omp_get_num_threads()\n"
    "#define MOST_THREADS omp_get_max_threads()\n"
    "#define CG_STEPS " EXPANDED(CG_STEPS) "\n"
    "enum {" EXPANDED(KERNEL_NAMES) "};\n"
    "struct problem {" EXPANDED(PROBLEM_MEMBERS) "};\n"
    "void use_threads(int count) { omp_set_num_threads(count); }\n"
    FUNCTIONS_ON_CPU(AS_TEXT)
    "void run_once(struct problem *problem, int kernel) {" KERNELS_ON_CPU(AS_TEXT) "}\n";
// clang-format on

static ur_result_t run(struct variant *variant, struct problem *problem, size_t repetitions) {
    void (*run_once)(struct problem *, int) = variant->state;
    for (size_t i = 0; i < repetitions; i++) {
        run_once(problem, (int)problem->kernel);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t variant_open_openmp(struct variant *variant) {
    *variant = (struct variant){.name = "OpenMP", .run = run};
    void *library;
    TRY(openmp_load(source, &library));
    void (*use_threads)(int) = dlsym(library, "use_threads");
    use_threads((int)yoke_place_info(yoke_here())->compute_units);
    variant->state = dlsym(library, "run_once");
    return UR_RESULT_SUCCESS;
}
