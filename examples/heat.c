// Heat spreads from a hot square on a plate with cold edges. The host sets the plate up and reads
// it through a mirror, which is the device's own memory wherever the host can reach that.
#include <stdio.h>
#include <yoke/yoke.h>

enum {
    WIDTH = 96,
    HEIGHT = 64,
    STEPS = 100,
};

static yoke_status_t step(yoke_view_t next, yoke_view_t now) {
    const double rate = 0.2;
    return yoke_for_each_2d((i, 1, WIDTH - 1), (j, 1, HEIGHT - 1),
                            (rate, YOKE_VIEW(const double, now), YOKE_VIEW(double, next)), {
                                double around = yoke_at(now, i - 1, j) + yoke_at(now, i + 1, j) +
                                                yoke_at(now, i, j - 1) + yoke_at(now, i, j + 1);
                                yoke_at(next, i, j) =
                                    yoke_at(now, i, j) + rate * (around - 4 * yoke_at(now, i, j));
                            });
}

static bool simulate(yoke_block_t *plate, yoke_block_t *spare, yoke_block_t *mirror) {
    if (yoke_block_create(plate, YOKE_DEVICE, double, WIDTH, HEIGHT) ||
        yoke_block_create(spare, YOKE_DEVICE, double, WIDTH, HEIGHT) ||
        yoke_block_mirror(mirror, plate)) {
        return false;
    }
    for (size_t j = HEIGHT / 2 - 8; j < HEIGHT / 2 + 8; j++) {
        for (size_t i = WIDTH / 2 - 8; i < WIDTH / 2 + 8; i++) {
            yoke_element(double, mirror->view, i, j) = 100;
        }
    }
    if (yoke_deep_copy(plate->view, mirror->view)) {
        return false;
    }
    for (int done = 0; done < STEPS; done += 2) {
        if (step(spare->view, plate->view) || step(plate->view, spare->view)) {
            return false;
        }
    }

    double heat = 0;
    double hottest = 0;
    yoke_view_t u = plate->view;
    if (yoke_for_each_2d((i, WIDTH), (j, HEIGHT),
                         (YOKE_VIEW(const double, u), YOKE_SUM(heat), YOKE_MAX(hottest)),
                         {
                             heat += yoke_at(u, i, j);
                             hottest = max(hottest, yoke_at(u, i, j));
                         }) ||
        yoke_deep_copy(mirror->view, plate->view)) {
        return false;
    }
    printf("the mirror is %s\n", mirror->view.data == plate->view.data ? "the plate" : "a copy");
    printf("after %d steps: heat %.3f, hottest %.6f, beside the square %.6f\n", STEPS, heat,
           hottest, yoke_element(double, mirror->view, WIDTH / 2 + 8, HEIGHT / 2));
    return true;
}

int main(void) {
    yoke_block_t plate = {0};
    yoke_block_t spare = {0};
    yoke_block_t mirror = {0};
    if (yoke_enter(yoke_open(NULL)) || !simulate(&plate, &spare, &mirror) ||
        yoke_block_destroy(&mirror) || yoke_block_destroy(&spare) || yoke_block_destroy(&plate)) {
        fprintf(stderr, "heat: %s\n", yoke_error());
        return 1;
    }
    return 0;
}
