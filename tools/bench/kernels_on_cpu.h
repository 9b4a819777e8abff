// The kernels as C loops, for the sequential variant and, as text, for OpenMP.
#ifndef YOKE_BENCH_KERNELS_ON_CPU_H
#define YOKE_BENCH_KERNELS_ON_CPU_H

// Gives `use` the body of a function of `struct problem *problem` and `int kernel`.
// OMP() marks what OpenMP shares out.
// clang-format off
#define KERNELS_ON_CPU(use) use(                                                                   \
    const int64_t n = problem->n, side = problem->side;                                            \
    const double dx = 1.0 / (double)n;                                                             \
    double *u = problem->array[0], *v = problem->array[1], *w = problem->array[2];                 \
    const double *p = problem->array[3], *q = problem->array[4];                                   \
    switch (kernel) {                                                                              \
    case DAXPY:                                                                                    \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) { u[i] += 0.5 * v[i]; }                  \
        break;                                                                                     \
    case DAXPY_ATOMIC:                                                                             \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) { OMP(atomic) u[i] += 0.5 * v[i]; }      \
        break;                                                                                     \
    case IF_QUAD:                                                                                  \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) {                                        \
            double s = p[i] * p[i] - 4 * w[i] * q[i];                                              \
            if (s >= 0) {                                                                          \
                s = sqrt(s);                                                                       \
                v[i] = (-p[i] + s) / (2 * w[i]);                                                   \
                u[i] = (-p[i] - s) / (2 * w[i]);                                                   \
            } else {                                                                               \
                v[i] = 0;                                                                          \
                u[i] = 0;                                                                          \
            }                                                                                      \
        }                                                                                          \
        break;                                                                                     \
    case INIT3:                                                                                    \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) { u[i] = v[i] = w[i] = -p[i] - q[i]; }   \
        break;                                                                                     \
    case INIT_VIEW1D:                                                                              \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) { u[i] = (double)(i + 1) * 1.23e-6; }    \
        break;                                                                                     \
    case INIT_VIEW1D_OFFSET:                                                                       \
        OMP(parallel for) for (int64_t i = 1; i <= n; i++) { u[i - 1] = (double)i * 1.23e-6; }     \
        break;                                                                                     \
    case MULADDSUB:                                                                                \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) {                                        \
            u[i] = p[i] * q[i];                                                                    \
            v[i] = p[i] + q[i];                                                                    \
            w[i] = p[i] - q[i];                                                                    \
        }                                                                                          \
        break;                                                                                     \
    case NESTED_INIT:                                                                              \
        OMP(parallel for collapse(2)) for (int64_t k = 0; k < side; k++) {                         \
            for (int64_t j = 0; j < side; j++) {                                                   \
                for (int64_t i = 0; i < side; i++) {                                               \
                    u[i + side * (j + side * k)] = 1e-8 * (double)i * (double)j * (double)k;       \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        break;                                                                                     \
    case PI_ATOMIC:                                                                                \
        OMP(parallel for) for (int64_t i = 0; i < n; i++) {                                        \
            double x = ((double)i + 0.5) * dx;                                                     \
            OMP(atomic) *u += 4 * dx / (1 + x * x);                                                \
        }                                                                                          \
        break;                                                                                     \
    case REDUCE3_INT: {                                                                            \
        const int32_t *values = (const void *)u;                                                   \
        int32_t sum = 0, least = INT32_MAX, most = INT32_MIN;                                      \
        OMP(parallel for reduction(+ : sum) reduction(min : least) reduction(max : most))          \
        for (int64_t i = 0; i < n; i++) {                                                          \
            sum += values[i];                                                                      \
            least = values[i] < least ? values[i] : least;                                         \
            most = values[i] > most ? values[i] : most;                                            \
        }                                                                                          \
        problem->result[0] = sum;                                                                  \
        problem->result[1] = least;                                                                \
        problem->result[2] = most;                                                                 \
        break;                                                                                     \
    }                                                                                              \
    default: {                                                                                     \
        double sum = 0;                                                                            \
        OMP(parallel for reduction(+ : sum)) for (int64_t i = 0; i < n; i++) {                     \
            double x = (double)i * dx - 0.3;                                                       \
            sum += 1 / sqrt(x * x + 0.25);                                                         \
        }                                                                                          \
        problem->result[0] = sum * dx;                                                             \
    }                                                                                              \
    })
// clang-format on

#endif
