// The baseline on the host: OpenMP code, compiled when it is needed, with the host adapter's
// compiler and for this very CPU, so that neither side has the better instructions.
#ifndef YOKE_BENCH_OPENMP_H
#define YOKE_BENCH_OPENMP_H

#include <ur_api.h>

// Gives a handle for dlsym. It stays open, since OpenMP's threads never end.
ur_result_t openmp_load(const char *source, void **library);

#endif
