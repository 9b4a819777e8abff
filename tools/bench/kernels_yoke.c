// The kernels as a user of libyoke writes them.
#include "tools/bench/kernels_suite.h"

static yoke_status_t reduce_three(struct problem *problem) {
    const int32_t *values = (const void *)problem->array[0];
    int32_t sum = 0;
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    yoke_status_t status =
        yoke_for_each((i, problem->n), (values, YOKE_SUM(sum), YOKE_MIN(least), YOKE_MAX(most)), {
            sum += values[i];
            least = min(least, values[i]);
            most = max(most, values[i]);
        });
    problem->result[0] = sum;
    problem->result[1] = least;
    problem->result[2] = most;
    return status;
}

static yoke_status_t integrate(struct problem *problem, double dx) {
    double sum = 0;
    yoke_status_t status = yoke_for_each((i, problem->n), (dx, YOKE_SUM(sum)), {
        double x = (double)i * dx - 0.3;
        sum += 1 / sqrt(x * x + 0.25);
    });
    problem->result[0] = sum * dx;
    return status;
}

static yoke_status_t list_negatives(struct problem *problem) {
    int32_t *list = (void *)problem->array[0];
    const double *x = problem->array[1];
    int64_t length = 0;
    yoke_status_t status = yoke_compact(list, &length, (i, problem->n), (x), x[i] < 0);
    problem->result[0] = (double)length;
    return status;
}

static yoke_status_t sort_pairs(struct problem *problem) {
    double *keys = problem->array[problem->sorts % 2];
    double *values = problem->array[++problem->sorts % 2];
    const size_t n = (size_t)problem->n;
    return problem->kernel == SORTPAIRS ? yoke_sort_by_key(keys, values, n)
                                        : yoke_sort_by_key((uint32_t *)keys, (uint32_t *)values, n);
}

// clang-format off
YOKE_SOURCE(laplacian,
    YOKE_FUNCTION double row_times(YOKE_GLOBAL const double *p, int64_t i, uint32_t side) {
        const uint32_t x = (uint32_t)i % side, y = (uint32_t)i / side % side;
        const uint32_t z = (uint32_t)i / side / side, layer = side * side;
        return 6 * p[i] - (x > 0 ? p[i - 1] : 0) - (x + 1 < side ? p[i + 1] : 0) -
               (y > 0 ? p[i - side] : 0) - (y + 1 < side ? p[i + side] : 0) -
               (z > 0 ? p[i - layer] : 0) - (z + 1 < side ? p[i + layer] : 0);
    }
    YOKE_FUNCTION double ratio(double a, double b) { return b > 0 ? a / b : 0; }
);
// clang-format on

static yoke_status_t solve(const struct problem *problem) {
    const int64_t n = problem->n;
    const uint32_t side = (uint32_t)problem->side;
    double *x = problem->array[0];
    double *r = problem->array[1];
    double *p = problem->array[2];
    double *q = problem->array[3];
    const double *b = problem->array[4];
    double *pq = &problem->sums[2];
    TRY(yoke_for_each((i, n), (x, r, p, b, YOKE_SUM_INTO(sum, problem->sums)), {
        x[i] = 0;
        r[i] = p[i] = b[i];
        sum += b[i] * b[i];
    }));
    for (int step = 0; step < CG_STEPS; step++) {
        const double *rr = &problem->sums[step % 2];
        double *next_rr = &problem->sums[1 - step % 2];
        TRY(yoke_for_each((i, n), (laplacian, side, p, q, YOKE_SUM_INTO(sum, pq)), {
            const double product = row_times(p, i, side);
            sum += p[i] * product;
            q[i] = product;
        }));
        TRY(yoke_for_each((i, n), (laplacian, x, r, p, q, rr, pq, YOKE_SUM_INTO(sum, next_rr)), {
            const double alpha = ratio(*rr, *pq);
            const double rest = r[i] - alpha * q[i];
            x[i] += alpha * p[i];
            r[i] = rest;
            sum += rest * rest;
        }));
        TRY(yoke_for_each((i, n), (laplacian, r, p, rr, next_rr),
                          p[i] = r[i] + ratio(*next_rr, *rr) * p[i]));
    }
    return YOKE_OK;
}

static yoke_status_t run_once(struct problem *problem, const yoke_view_t *view) {
    const int64_t n = problem->n;
    const int64_t side = problem->side;
    const double dx = 1.0 / (double)n;
    double *u = problem->array[0];
    double *v = problem->array[1];
    double *w = problem->array[2];
    const double *p = problem->array[3];
    const double *q = problem->array[4];
    switch (problem->kernel) {
    case DAXPY:
        return yoke_for_each((i, n), (u, v), u[i] += 0.5 * v[i]);
    case DAXPY_ATOMIC:
        return yoke_for_each((i, n), (u, v), yoke_atomic_add_f64(&u[i], 0.5 * v[i]));
    case IF_QUAD:
        return yoke_for_each((i, n), (u, v, w, p, q), {
            double s = p[i] * p[i] - 4 * w[i] * q[i];
            if (s >= 0) {
                s = sqrt(s);
                v[i] = (-p[i] + s) / (2 * w[i]);
                u[i] = (-p[i] - s) / (2 * w[i]);
            } else {
                v[i] = 0;
                u[i] = 0;
            }
        });
    case INIT3:
        return yoke_for_each((i, n), (u, v, w, p, q), u[i] = v[i] = w[i] = -p[i] - q[i]);
    case INIT_VIEW1D:
        return yoke_for_each((i, n), (YOKE_NAMED(a, YOKE_VIEW(double, *view))),
                             yoke_at(a, i) = (double)(i + 1) * 1.23e-6);
    case INIT_VIEW1D_OFFSET:
        return yoke_for_each((i, 1, n + 1), (YOKE_NAMED(a, YOKE_VIEW(double, *view))),
                             yoke_at(a, i - 1) = (double)i * 1.23e-6);
    case MULADDSUB:
        return yoke_for_each((i, n), (u, v, w, p, q), {
            u[i] = p[i] * q[i];
            v[i] = p[i] + q[i];
            w[i] = p[i] - q[i];
        });
    case NESTED_INIT:
        return yoke_for_each_3d((i, side), (j, side), (k, side), (u, side),
                                u[i + side * (j + side * k)] =
                                    1e-8 * (double)i * (double)j * (double)k);
    case PI_ATOMIC:
        return yoke_for_each((i, n), (u, dx), {
            double x = ((double)i + 0.5) * dx;
            yoke_atomic_add_f64(u, 4 * dx / (1 + x * x));
        });
    case REDUCE3_INT:
        return reduce_three(problem);
    case TRAP_INT:
        return integrate(problem, dx);
    case INDEXLIST:
        return list_negatives(problem);
    case SCAN:
        return yoke_exclusive_scan(u, v, (size_t)n);
    case SCAN_32:
        return yoke_exclusive_scan((uint32_t *)u, (const uint32_t *)v, (size_t)n);
    case CG:
        return solve(problem);
    default:
        return sort_pairs(problem);
    }
}

static ur_result_t run(struct variant *variant, struct problem *problem, size_t repetitions) {
    yoke_view_t view = {0};
    if (problem->kernel == INIT_VIEW1D || problem->kernel == INIT_VIEW1D_OFFSET) {
        TRY(library_status(yoke_view_wrap(&view, problem->array[0], (size_t)problem->n)));
    }
    for (size_t i = 0; i < repetitions; i++) {
        TRY(library_status(run_once(problem, &view)));
    }
    variant->block = kernel_facts[problem->kernel].is_algorithm ? 0 : yoke_last_group_size();
    return library_status(yoke_wait());
}

ur_result_t variant_open_yoke(struct variant *variant, size_t block) {
    *variant = (struct variant){.name = "Yoke", .run = run};
    return library_status(yoke_set_group_size(yoke_here(), block));
}
