// Solves A x = b by conjugate gradients, in one cooperative launch: the device iterates until it
// converges, with no round trip to the host. A has 2.5 on its diagonal and -1 beside it.
#include <stdio.h>
#include <yoke/yoke.h>

enum {
    UNKNOWNS = 20000,
    MOST_STEPS = 100,
};

// clang-format off
YOKE_COMMON(matrix,
    YOKE_FUNCTION double row_times(YOKE_GLOBAL const double *v, int64_t i, int64_t n) {
        return 2.5 * v[i] - (i > 0 ? v[i - 1] : 0) - (i + 1 < n ? v[i + 1] : 0);
    }
);

// A step has two dot products. Each gets a zeroed cell of `dots`, which one item of each group adds
// to, so that every item reads the same total after the grid's barrier and all stop together.
YOKE_SOURCE(solver,
    YOKE_GRID_KERNEL(solve, (int64_t, n), (int32_t, most_steps), (double, tolerance),
                     (YOKE_GLOBAL double *, x), (YOKE_GLOBAL double *, r),
                     (YOKE_GLOBAL double *, p), (YOKE_GLOBAL double *, q),
                     (YOKE_GLOBAL double *, dots), (YOKE_GLOBAL int32_t *, steps)) {
        YOKE_LOCAL_ARRAY(double, parts, 256);
        const int64_t first = yoke_global_id(0), stride = yoke_global_size(0);
        double rr = 0;
        int32_t turn = 0;
        for (;; turn++) {
            // Even turns find r.r, and odd ones p.Ap.
            double part = 0;
            for (int64_t i = first; i < n; i += stride) {
                if (turn % 2 == 1) {
                    q[i] = row_times(p, i, n);
                }
                part += turn % 2 == 0 ? r[i] * r[i] : p[i] * q[i];
            }
            parts[yoke_local_id(0)] = part;
            yoke_group_barrier();
            if (yoke_local_id(0) == 0) {
                for (size_t item = 1; item < yoke_local_size(0); item++) {
                    part += parts[item];
                }
                yoke_atomic_add_f64(&dots[turn], part);
            }
            yoke_grid_barrier();
            const double product = dots[turn];
            if (turn % 2 == 0 && (product <= tolerance * tolerance || turn / 2 == most_steps)) {
                break;
            }
            for (int64_t i = first; i < n; i += stride) {
                if (turn % 2 == 0) {
                    p[i] = r[i] + (turn > 0 ? product / rr * p[i] : 0);
                } else {
                    x[i] += rr / product * p[i];
                    r[i] -= rr / product * q[i];
                }
            }
            rr = turn % 2 == 0 ? product : rr;
            yoke_grid_barrier();
        }
        if (first == 0) {
            *steps = turn / 2;
        }
    }
);
// clang-format on

int main(void) {
    const int64_t n = UNKNOWNS;
    double *x = NULL;
    int32_t *steps = NULL;
    if (yoke_enter(yoke_open(NULL)) ||
        !(x = yoke_calloc(YOKE_DEVICE, 4 * n + 2 * MOST_STEPS + 1, sizeof *x)) ||
        !(steps = yoke_alloc(YOKE_DEVICE, sizeof *steps))) {
        fprintf(stderr, "conjugate_gradient: %s\n", yoke_error());
        return 1;
    }
    double *r = x + n;
    double *p = r + n;
    double *q = p + n;
    double *dots = q + n;

    // b is made from a known solution. The first guess is 0, so the first residual is b.
    double error = 0;
    int32_t taken = 0;
    if (yoke_for_each((i, n), (p), p[i] = i % 17) ||
        yoke_for_each((i, n), (matrix, n, p, r), r[i] = row_times(p, i, n)) ||
        yoke_launch_cooperative(solver, solve, n, 0,
                                (matrix, n, MOST_STEPS, 1e-8, x, r, p, q, dots, steps)) ||
        yoke_for_each((i, n), (x, YOKE_MAX(error)), error = max(error, fabs(x[i] - i % 17))) ||
        yoke_copy(&taken, steps, sizeof taken) || yoke_free(steps) || yoke_free(x)) {
        fprintf(stderr, "conjugate_gradient: %s\n", yoke_error());
        return 1;
    }
    printf("%d unknowns in %d steps; the largest error is %.1e\n", UNKNOWNS, taken, error);
    return error < 1e-6 ? 0 : 1;
}
