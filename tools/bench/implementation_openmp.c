// An OpenMP loop, for the host adapter's SAXPY to compare with.
#include "tools/bench/implementation.h"
#include "tools/bench/openmp.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    PAGE_BYTES = 4096
};

// The copy is parallel too, so that each page is first touched by the thread that will use it.
static const char source[] =
    "#include <stddef.h>\n"
    "void saxpy(size_t count, float a, const float *restrict x, float *restrict y) {\n"
    "#pragma omp parallel for simd schedule(static)\n"
    "    for (size_t i = 0; i < count; i++) y[i] += a * x[i];\n"
    "}\n"
    "void copy(char *restrict to, const char *restrict from, size_t size) {\n"
    "#pragma omp parallel for simd schedule(static)\n"
    "    for (size_t i = 0; i < size; i++) to[i] = from[i];\n"
    "}\n";

struct loops {
    struct implementation base;
    void (*saxpy)(size_t count, float a, const float *x, float *y);
    void (*copy)(void *to, const void *from, size_t size);
};

static ur_result_t allocate(struct implementation *self, ur_usm_type_t type, size_t size,
                            void **memory) {
    (void)self;
    (void)type;
    return posix_memalign(memory, PAGE_BYTES, size) == 0 ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

static ur_result_t release(struct implementation *self, ur_usm_type_t type, void *memory) {
    (void)self;
    (void)type;
    free(memory);
    return UR_RESULT_SUCCESS;
}

static ur_result_t copy(struct implementation *self, void *to, const void *from, size_t size) {
    ((struct loops *)self)->copy(to, from, size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t saxpy(struct implementation *self, size_t count, float a, const float *x,
                         float *y) {
    ((struct loops *)self)->saxpy(count, a, x, y);
    return UR_RESULT_SUCCESS;
}

// The loops have ended when they return.
static ur_result_t finish(struct implementation *self, int stream) {
    (void)self;
    (void)stream;
    return UR_RESULT_SUCCESS;
}

static void destroy(struct implementation *self) {
    free(self);
}

ur_result_t implementation_open_openmp(struct implementation **implementation) {
    struct loops *loops = calloc(1, sizeof *loops);
    if (!loops) {
        return fail_out_of_memory();
    }
    loops->base = (struct implementation){
        .name = "openmp",
        .library = "-O3 -march=native -fopenmp",
        .allocate = allocate,
        .free = release,
        .copy = copy,
        .saxpy = saxpy,
        .finish = finish,
        .destroy = destroy,
    };
    *implementation = &loops->base;
    void *library;
    TRY(openmp_load(source, &library));
    *(void **)&loops->saxpy = dlsym(library, "saxpy");
    *(void **)&loops->copy = dlsym(library, "copy");
    return UR_RESULT_SUCCESS;
}
