// A pulse travels round a ring of cells. Cell 0 is a halo that repeats the last one, and a second
// stream copies it while the first moves the interior. The host waits only for the answer.
#include <stdio.h>
#include <yoke/yoke.h>

enum {
    LAST = 100,
    STEPS = LAST + 4,
};

static bool step(double *next, double *now, yoke_stream_t *exchange) {
    yoke_stream_t *own = yoke_stream_here();
    return !(yoke_stream_enter(exchange) || yoke_stream_follow(own) ||
             yoke_copy_async(&now[0], &now[LAST], sizeof *now) || yoke_leave() ||
             yoke_for_each((i, 2, LAST + 1), (next, now), next[i] = now[i - 1]) ||
             yoke_stream_follow(exchange) || yoke_for_each((i, 1), (next, now), next[1] = now[0]));
}

static bool normalise(double *x, int n, double *squares) {
    return !(yoke_for_each((i, n), (x, YOKE_SUM_INTO(sum, squares)), sum += x[i] * x[i]) ||
             yoke_for_each((i, n), (x, squares), x[i] /= sqrt(*squares)));
}

static bool simulate(double *ring, double *spare, double *squares, yoke_stream_t *exchange) {
    double pulse[] = {3, 4};
    if (yoke_copy(&ring[1], pulse, sizeof pulse)) {
        return false;
    }
    for (int done = 0; done < STEPS; done += 2) {
        if (!step(spare, ring, exchange) || !step(ring, spare, exchange)) {
            return false;
        }
    }
    if (!normalise(&ring[1], LAST, squares) || yoke_copy(pulse, &ring[5], sizeof pulse)) {
        return false;
    }
    printf("after %d steps, cells 5 and 6 hold %.3f and %.3f\n", STEPS, pulse[0], pulse[1]);
    return true;
}

static bool run(void) {
    double *ring = yoke_calloc(YOKE_DEVICE, LAST + 1, sizeof *ring);
    double *spare = yoke_calloc(YOKE_DEVICE, LAST + 1, sizeof *spare);
    double *squares = yoke_alloc(YOKE_DEVICE, sizeof *squares);
    yoke_stream_t *exchange = yoke_stream_create();
    return ring && spare && squares && exchange && simulate(ring, spare, squares, exchange) &&
           !(yoke_stream_destroy(exchange) || yoke_free(squares) || yoke_free(spare) ||
             yoke_free(ring));
}

int main(void) {
    if (yoke_enter(yoke_open(NULL)) || !run()) {
        fprintf(stderr, "ring: %s\n", yoke_error());
        return 1;
    }
    return 0;
}
