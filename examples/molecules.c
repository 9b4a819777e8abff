// Molecular dynamics of a Lennard-Jones liquid in a periodic box, with cell lists. Each step sorts
// the atoms by cell, and a team finds the forces on one cell's atoms. Nothing waits between steps.
#include <stdio.h>
#include <yoke/yoke.h>

// clang-format off
YOKE_COMMON(physics,
    enum { SIDE = 12, ATOMS = SIDE * SIDE * SIDE, ACROSS = 5, CELLS = ACROSS * ACROSS * ACROSS };
    enum { STEPS = 20, STAGED = 64 };
    YOKE_CONSTANT double box = 13.2, cutoff = 2.5, tick = 0.004;

    struct vector { double of[3]; };
    struct atom { struct vector at, speed, force; };

    YOKE_FUNCTION struct vector zero(void) {
        struct vector vector = {{0, 0, 0}};
        return vector;
    }
    YOKE_FUNCTION struct vector add(struct vector a, struct vector b) {
        for (int d = 0; d < 3; d++) {
            a.of[d] += b.of[d];
        }
        return a;
    }
    YOKE_FUNCTION double square(struct vector a) {
        return a.of[0] * a.of[0] + a.of[1] * a.of[1] + a.of[2] * a.of[2];
    }
    YOKE_FUNCTION int cell_at(struct vector at) {
        int cell = 0;
        for (int d = 0; d < 3; d++) {
            cell = cell * ACROSS + (int)(at.of[d] / box * ACROSS) % ACROSS;
        }
        return cell;
    }
    // One of the 27 cells around a cell, itself included.
    YOKE_FUNCTION int cell_near(int cell, int which) {
        int near = 0;
        for (int place = 1; place < CELLS; place *= ACROSS, which /= 3) {
            near += (cell / place + which % 3 + ACROSS - 1) % ACROSS * place;
        }
        return near;
    }
    // Adds the force of the atom at `other`, and half of the pair's energy: 0 at the cutoff.
    YOKE_FUNCTION struct vector pull(struct vector force, struct vector at, struct vector other,
                                     double *energy) {
        for (int d = 0; d < 3; d++) {
            at.of[d] -= other.of[d] + box * rint((at.of[d] - other.of[d]) / box);
        }
        const double r2 = square(at), c2 = cutoff * cutoff;
        if (r2 > 0 && r2 < c2) {
            const double r6 = 1 / (r2 * r2 * r2), c6 = 1 / (c2 * c2 * c2);
            *energy += 2 * (r6 * (r6 - 1) - c6 * (c6 - 1));
            for (int d = 0; d < 3; d++) {
                force.of[d] += 24 * r6 * (2 * r6 - 1) / r2 * at.of[d];
            }
        }
        return force;
    }
);
// clang-format on

#define THE_ATOMS YOKE_TYPED(struct atom *, atoms)

// Afterwards, cell c has the atoms from starts[c] up to starts[c + 1].
static bool sort_into_cells(struct atom *atoms, uint8_t *cells, int32_t *starts) {
    return !(yoke_for_each((c, CELLS + 1), (starts), starts[c] = 0) ||
             yoke_for_each((i, ATOMS), (physics, THE_ATOMS, cells, starts),
                           cells[i] = cell_at(atoms[i].at);
                           yoke_atomic_add_i32(&starts[cells[i]], 1)) ||
             yoke_exclusive_scan(starts, starts, CELLS + 1) ||
             yoke_sort_by_key(cells, atoms, ATOMS));
}

// A team brings each cell nearby into local memory, a part at a time, for all its members to read.
static yoke_status_t find_forces(struct atom *atoms, const int32_t *starts, double *potential) {
    return yoke_for_each_team(
        (cell, CELLS), 32,
        (physics, THE_ATOMS, starts, YOKE_TEAM_ARRAY(struct vector, others, STAGED),
         YOKE_SUM_INTO(energy, potential)),
        {
            yoke_team_for(i, starts[cell], starts[cell + 1]) atoms[i].force = zero();
            for (int which = 0; which < 27; which++) {
                const int near = cell_near(cell, which);
                for (int first = starts[near]; first < starts[near + 1]; first += STAGED) {
                    const int count = min(starts[near + 1] - first, (int)STAGED);
                    yoke_team_for(j, 0, count) others[j] = atoms[first + j].at;
                    yoke_team_barrier();
                    yoke_team_for(i, starts[cell], starts[cell + 1]) {
                        struct vector force = atoms[i].force;
                        for (int j = 0; j < count; j++) {
                            force = pull(force, atoms[i].at, others[j], &energy);
                        }
                        atoms[i].force = force;
                    }
                    yoke_team_barrier();
                }
            }
        });
}

// Half of a step of velocity Verlet: a kick, and then a drift of that length.
static yoke_status_t move(struct atom *atoms, double drift) {
    return yoke_for_each((i, ATOMS), (physics, THE_ATOMS, drift), for (int d = 0; d < 3; d++) {
        atoms[i].speed.of[d] += tick / 2 * atoms[i].force.of[d];
        const double at = atoms[i].at.of[d] + drift * atoms[i].speed.of[d];
        atoms[i].at.of[d] = at - box * floor(at / box);
    });
}

// Atoms 2k and 2k + 1 have opposite speeds, so the whole has no momentum.
static yoke_status_t fill_box(struct atom *atoms) {
    return yoke_for_each((i, ATOMS), (physics, THE_ATOMS), for (int d = 0; d < 3; d++) {
        const int64_t along = (d == 0 ? i : d == 1 ? i / SIDE : i / SIDE / SIDE) % SIDE;
        atoms[i].at.of[d] = (along + 0.5) * box / SIDE;
        atoms[i].speed.of[d] = (i % 2 * 4 - 2) * sin((double)(i / 2 * (i / 2 + d) % 1009));
    });
}

struct report {
    double energy;
    struct vector momentum;
    double top; // The kinetic energy of the fastest atom.
    int32_t fastest;
    int64_t hot;
};

static yoke_status_t survey(struct atom *atoms, struct report *report) {
    double energy = report->energy;
    struct vector momentum = zero();
    double top = 0;
    int32_t fastest = -1;
    yoke_status_t status =
        yoke_for_each((i, ATOMS),
                      (physics, THE_ATOMS, YOKE_SUM(energy), YOKE_MAX(top), YOKE_LOCATION(fastest),
                       YOKE_REDUCE(struct vector, momentum, add, zero())),
                      {
                          const double kinetic = square(atoms[i].speed) / 2;
                          energy += kinetic;
                          momentum = add(momentum, atoms[i].speed);
                          if (kinetic > top) {
                              top = kinetic;
                              fastest = i;
                          }
                      });
    *report = (struct report){energy, momentum, top, fastest, 0};
    return status;
}

static yoke_status_t list_hot(struct atom *atoms, int32_t *hot, int64_t *count) {
    return yoke_compact(hot, count, (i, ATOMS), (physics, THE_ATOMS), square(atoms[i].speed) > 9);
}

static bool measure(struct atom *atoms, const double *potential, int32_t *hot,
                    struct report *report) {
    return !(yoke_copy(&report->energy, potential, sizeof *potential) || survey(atoms, report) ||
             list_hot(atoms, hot, &report->hot));
}

int main(void) {
    struct atom *atoms = NULL;
    uint8_t *cells = NULL;
    int32_t *starts = NULL;
    int32_t *hot = NULL;
    double *potential = NULL;
    struct report before;
    struct report after;
    bool works = !yoke_enter(yoke_open(NULL)) &&
                 (atoms = yoke_calloc(YOKE_DEVICE, ATOMS, sizeof *atoms)) &&
                 (cells = yoke_alloc(YOKE_DEVICE, ATOMS * sizeof *cells)) &&
                 (starts = yoke_alloc(YOKE_DEVICE, (CELLS + 1) * sizeof *starts)) &&
                 (hot = yoke_alloc(YOKE_DEVICE, ATOMS * sizeof *hot)) &&
                 (potential = yoke_alloc(YOKE_DEVICE, sizeof *potential)) && !fill_box(atoms) &&
                 sort_into_cells(atoms, cells, starts) && !find_forces(atoms, starts, potential) &&
                 measure(atoms, potential, hot, &before);
    for (int step = 0; works && step < STEPS; step++) {
        works = !move(atoms, tick) && sort_into_cells(atoms, cells, starts) &&
                !find_forces(atoms, starts, potential) && !move(atoms, 0);
    }
    if (!works || !measure(atoms, potential, hot, &after) || yoke_free(atoms) || yoke_free(cells) ||
        yoke_free(starts) || yoke_free(hot) || yoke_free(potential)) {
        fprintf(stderr, "molecules: %s\n", yoke_error());
        return 1;
    }
    printf("the energy of %d atoms goes from %.3f to %.3f\n", ATOMS, before.energy, after.energy);
    printf("%d are hot, and atom %d has the most energy, %.3f\n", (int)after.hot, after.fastest,
           after.top);
    return square(after.momentum) < 1e-12 ? 0 : 1;
}
