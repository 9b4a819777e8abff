// The plate of heat.c, cut into bands of rows: one to a rank, each on the rank's own device.
//
//     mpicc heat_mpi.c $(pkg-config --cflags --libs yoke) && mpirun -n 4 ./a.out [FIELD_FILE]
//
// Halos pass through host memory, so MPI need not know about GPUs.
#include <mpi.h>
#include <stdio.h>
#include <yoke/yoke.h>

enum {
    WIDTH = 96,
    HEIGHT = 64,
    STEPS = 100,
};

// Rows 1 to `rows` are the rank's own, and the two around them are its neighbours' or the edge.
struct band {
    int64_t first; // The plate's row for row 1.
    int64_t rows;
    int above, below; // Ranks.
};

// The plate's inner rows are dealt out as evenly as they go.
static int first_row_of(int rank, int ranks) {
    return 1 + (HEIGHT - 2) * rank / ranks;
}

static yoke_status_t heat_the_square(const struct band *band, double *u) {
    const int64_t left = WIDTH / 2 - 8;
    const int64_t top = HEIGHT / 2 - 8 - band->first + 1;
    const int64_t width = WIDTH;
    return yoke_for_each_2d((i, left, left + 16), (j, 1, band->rows + 1), (u, top, width),
                            u[i + j * width] = j >= top && j < top + 16 ? 100 : 0);
}

// Sends one row to a rank, while another comes in from the opposite side.
static yoke_status_t shift(double *u, int64_t sent_row, int to, int64_t halo_row, int from) {
    double sent[WIDTH];
    double received[WIDTH] = {0};
    yoke_status_t status = yoke_copy(sent, &u[sent_row * WIDTH], sizeof sent);
    if (status != YOKE_OK) {
        return status;
    }
    MPI_Sendrecv(sent, WIDTH, MPI_DOUBLE, to, 0, received, WIDTH, MPI_DOUBLE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return yoke_copy(&u[halo_row * WIDTH], received, sizeof received);
}

static bool step(const struct band *band, double *next, double *now) {
    const double rate = 0.2;
    const int64_t width = WIDTH;
    return !shift(now, 1, band->above, band->rows + 1, band->below) &&
           !shift(now, band->rows, band->below, 0, band->above) &&
           !yoke_for_each_2d((i, 1, WIDTH - 1), (j, 1, band->rows + 1), (rate, width, now, next), {
               int64_t at = i + j * width;
               double around = now[at - 1] + now[at + 1] + now[at - width] + now[at + width];
               next[at] = now[at] + rate * (around - 4 * now[at]);
           });
}

// Leaves the band's rows in their place in `plate`.
static bool simulate(const struct band *band, double plate[HEIGHT][WIDTH]) {
    size_t count = (size_t)(band->rows + 2) * WIDTH;
    double *u = yoke_calloc(YOKE_DEVICE, count, sizeof *u);
    double *spare = yoke_calloc(YOKE_DEVICE, count, sizeof *spare);
    bool is_well = u && spare && !heat_the_square(band, u);
    for (int done = 0; is_well && done < STEPS; done += 2) {
        is_well = step(band, spare, u) && step(band, u, spare);
    }
    is_well = is_well && !yoke_copy(plate[band->first], &u[WIDTH], band->rows * sizeof *plate);
    return !yoke_free(u) && !yoke_free(spare) && is_well;
}

static bool report(double plate[HEIGHT][WIDTH], const char *path) {
    double heat = 0;
    double hottest = 0;
    for (int j = 0; j < HEIGHT; j++) {
        for (int i = 0; i < WIDTH; i++) {
            heat += plate[j][i];
            hottest = plate[j][i] > hottest ? plate[j][i] : hottest;
        }
    }
    printf("after %d steps: heat %.3f, hottest %.6f, beside the square %.6f\n", STEPS, heat,
           hottest, plate[HEIGHT / 2][WIDTH / 2 + 8]);
    if (!path) {
        return true;
    }
    FILE *file = fopen(path, "wb");
    bool is_written = file && fwrite(plate, sizeof *plate, HEIGHT, file) == HEIGHT;
    if (!file || fclose(file) != 0 || !is_written) {
        perror(path);
        return false;
    }
    return true;
}

int main(int count, char **arguments) {
    int rank;
    int ranks;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > HEIGHT - 2) {
        fprintf(stderr, "heat_mpi: the plate has rows for %d ranks\n", HEIGHT - 2);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    const struct band band = {
        .first = first_row_of(rank, ranks),
        .rows = first_row_of(rank + 1, ranks) - first_row_of(rank, ranks),
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
    };

    static double own_part[HEIGHT][WIDTH];
    static double plate[HEIGHT][WIDTH];
    // With no selector, a rank gets the device of its local rank.
    if (yoke_enter(yoke_open(NULL)) || !simulate(&band, own_part)) {
        fprintf(stderr, "heat_mpi: rank %d: %s\n", rank, yoke_error());
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    printf("rank %d has %d rows on %s\n", rank, (int)band.rows,
           yoke_place_info(yoke_here())->selector);
    MPI_Reduce(own_part, plate, HEIGHT * WIDTH, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    bool is_reported = rank > 0 || report(plate, count > 1 ? arguments[1] : NULL);
    MPI_Finalize();
    return is_reported ? 0 : 1;
}
