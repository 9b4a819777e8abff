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
    case INDEXLIST:                                                                                \
        problem->result[0] = (double)list_negatives((int32_t *)u, v, n);                           \
        break;                                                                                     \
    case SCAN:                                                                                     \
        scan_doubles(u, v, n);                                                                     \
        break;                                                                                     \
    case SCAN_32:                                                                                  \
        scan_words((uint32_t *)u, (const uint32_t *)v, n);                                         \
        break;                                                                                     \
    case SORTPAIRS:                                                                                \
        sort_doubles(problem);                                                                     \
        break;                                                                                     \
    case SORTPAIRS_32:                                                                             \
        sort_words(problem);                                                                       \
        break;                                                                                     \
    case CG:                                                                                       \
        solve(problem);                                                                            \
        break;                                                                                     \
    default: {                                                                                     \
        double sum = 0;                                                                            \
        OMP(parallel for reduction(+ : sum)) for (int64_t i = 0; i < n; i++) {                     \
            double x = (double)i * dx - 0.3;                                                       \
            sum += 1 / sqrt(x * x + 0.25);                                                         \
        }                                                                                          \
        problem->result[0] = sum * dx;                                                             \
    }                                                                                              \
    })

// Gives `use` the functions that the kernels above call. They have libyoke's algorithms: each
// thread has a share, and passes over it twice. They need THREAD, THREADS and MOST_THREADS.
#define FUNCTIONS_ON_CPU(use)                                                                      \
    SCAN_ON_CPU(use, scan_doubles, double) SCAN_ON_CPU(use, scan_words, uint32_t)                  \
    SORT_ON_CPU(use, sort_doubles, uint64_t, key ^ (-(key >> 63) | (uint64_t)1 << 63))             \
    SORT_ON_CPU(use, sort_words, uint32_t, key)                                                    \
    INDEXLIST_ON_CPU(use) CG_ON_CPU(use)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SCAN_ON_CPU(use, name, type) use(                                                          \
    static void name(type *to, const type *from, int64_t n) {                                      \
        type sums[MOST_THREADS];                                                                   \
        OMP(parallel) {                                                                            \
            const int64_t first = n * THREAD / THREADS, end = n * (THREAD + 1) / THREADS;          \
            type sum = 0;                                                                          \
            if (end < n) {                                                                         \
                OMP(simd reduction(+ : sum)) for (int64_t i = first; i < end; i++) {               \
                    sum += from[i];                                                                \
                }                                                                                  \
            }                                                                                      \
            sums[THREAD] = sum;                                                                    \
            OMP(barrier)                                                                           \
            sum = 0;                                                                               \
            for (int other = THREAD; other-- > 0;) { sum += sums[other]; }                         \
            for (int64_t i = first; i < end; i++) {                                                \
                const type next = sum + from[i];                                                   \
                to[i] = sum;                                                                       \
                sum = next;                                                                        \
            }                                                                                      \
        }                                                                                          \
    })

#define SORT_ON_CPU(use, name, type, in_order) use(                                                \
    static void name(struct problem *problem) {                                                    \
        const int64_t n = problem->n, turn = problem->sorts++ % 2;                                 \
        int64_t counts[MOST_THREADS][256];                                                         \
        OMP(parallel) for (unsigned pass = 0; pass < sizeof(type); pass++) {                       \
            const int64_t first = n * THREAD / THREADS, end = n * (THREAD + 1) / THREADS;          \
            const int from = pass % 2 ? 2 : 0, to = 2 - from, me = THREAD, threads = THREADS;      \
            const type *keys = (type *)problem->array[from + turn];                                \
            const type *values = (type *)problem->array[from + 1 - turn];                          \
            type *to_keys = (type *)problem->array[to + turn];                                     \
            type *to_values = (type *)problem->array[to + 1 - turn];                               \
            int64_t next[256] = {0}, before = 0;                                                   \
            for (int64_t i = first; i < end; i++) {                                                \
                const type key = keys[i];                                                          \
                next[(in_order) >> 8 * pass & 255]++;                                              \
            }                                                                                      \
            for (int digit = 0; digit < 256; digit++) { counts[me][digit] = next[digit]; }         \
            OMP(barrier)                                                                           \
            for (int digit = 0; digit < 256; digit++) {                                            \
                for (int other = 0; other < threads; other++) {                                    \
                    next[digit] = other == me ? before : next[digit];                              \
                    before += counts[other][digit];                                                \
                }                                                                                  \
            }                                                                                      \
            for (int64_t i = first; i < end; i++) {                                                \
                const type key = keys[i];                                                          \
                const int64_t place = next[(in_order) >> 8 * pass & 255]++;                        \
                to_keys[place] = key;                                                              \
                to_values[place] = values[i];                                                      \
            }                                                                                      \
            OMP(barrier)                                                                           \
        }                                                                                          \
    })
// NOLINTEND(bugprone-macro-parentheses)

#define INDEXLIST_ON_CPU(use) use(                                                                 \
    static int64_t list_negatives(int32_t *list, const double *x, int64_t n) {                     \
        int64_t counts[MOST_THREADS], length = 0;                                                  \
        OMP(parallel) {                                                                            \
            const int64_t first = n * THREAD / THREADS, end = n * (THREAD + 1) / THREADS;          \
            int64_t count = 0, next = 0;                                                           \
            for (int64_t i = first; i < end; i++) { count += x[i] < 0; }                           \
            counts[THREAD] = count;                                                                \
            OMP(barrier)                                                                           \
            for (int other = THREAD; other-- > 0;) { next += counts[other]; }                      \
            for (int64_t i = first, stop = next + count; next < stop; i++) {                       \
                list[next] = (int32_t)i;                                                           \
                next += x[i] < 0;                                                                  \
            }                                                                                      \
            if (THREAD + 1 == THREADS) { length = next; }                                          \
        }                                                                                          \
        return length;                                                                             \
    })

#define CG_ON_CPU(use) use(                                                                        \
    static void solve(const struct problem *problem) {                                             \
        const int64_t n = problem->n;                                                              \
        const uint32_t side = (uint32_t)problem->side, layer = side * side;                        \
        double *u = problem->array[0], *r = problem->array[1], *p = problem->array[2];             \
        double *q = problem->array[3], *b = problem->array[4], rr = 0;                             \
        OMP(parallel for reduction(+ : rr)) for (int64_t i = 0; i < n; i++) {                      \
            u[i] = 0;                                                                              \
            r[i] = p[i] = b[i];                                                                    \
            rr += b[i] * b[i];                                                                     \
        }                                                                                          \
        for (int step = 0; step < CG_STEPS; step++) {                                              \
            double pq = 0, next_rr = 0;                                                            \
            OMP(parallel for reduction(+ : pq)) for (int64_t i = 0; i < n; i++) {                  \
                const uint32_t x = (uint32_t)i % side, y = (uint32_t)i / side % side;              \
                const uint32_t z = (uint32_t)i / side / side;                                      \
                q[i] = 6 * p[i] - (x > 0 ? p[i - 1] : 0) - (x + 1 < side ? p[i + 1] : 0) -         \
                       (y > 0 ? p[i - side] : 0) - (y + 1 < side ? p[i + side] : 0) -              \
                       (z > 0 ? p[i - layer] : 0) - (z + 1 < side ? p[i + layer] : 0);             \
                pq += p[i] * q[i];                                                                 \
            }                                                                                      \
            const double alpha = pq > 0 ? rr / pq : 0;                                             \
            OMP(parallel for reduction(+ : next_rr)) for (int64_t i = 0; i < n; i++) {             \
                u[i] += alpha * p[i];                                                              \
                r[i] -= alpha * q[i];                                                              \
                next_rr += r[i] * r[i];                                                            \
            }                                                                                      \
            const double beta = rr > 0 ? next_rr / rr : 0;                                         \
            OMP(parallel for) for (int64_t i = 0; i < n; i++) { p[i] = r[i] + beta * p[i]; }       \
            rr = next_rr;                                                                          \
        }                                                                                          \
    })
// clang-format on

#endif
