#include "adapters/stream/graph_cache.h"

#include "adapters/stream/binding.h"

#include <stdlib.h>

// A graph's launch costs about as much as two kernels', and making one as much as a few runs.
#define MIN_LAUNCHES 4
#define RUNS_BEFORE_A_GRAPH 3

struct replay {
    struct driver_graph *description; // Its nodes name those of the executable.
    struct driver_executable *executable;
    struct driver_node *nodes[SEQUENCE_MAX_LAUNCHES];
    struct sequence loaded; // What the executable would run now.
};

bool repertoire_is_possible(void) {
    return driver.graph_add_kernel != NULL && driver.executable_set_kernel != NULL &&
           driver.graph_instantiate != NULL;
}

static void forget(struct piece *piece) {
    struct replay *replay = piece->replay;
    if (replay != NULL && replay->executable != NULL) {
        driver.executable_destroy(replay->executable);
    }
    if (replay != NULL && replay->description != NULL) {
        driver.graph_destroy(replay->description);
    }
    free(replay);
    *piece = (struct piece){0};
}

void repertoire_deinit(struct repertoire *repertoire) {
    for (size_t i = 0; i < REPERTOIRE_SIZE; i++) {
        forget(&repertoire->pieces[i]);
    }
}

// A new one takes the place of the one that has not run for longest.
static struct piece *find_piece(struct repertoire *repertoire, uint64_t hash) {
    struct piece *oldest = repertoire->pieces;
    for (struct piece *piece = oldest; piece < repertoire->pieces + REPERTOIRE_SIZE; piece++) {
        if (piece->hash == hash) {
            return piece;
        }
        oldest = piece->last_run < oldest->last_run ? piece : oldest;
    }
    forget(oldest);
    oldest->hash = hash;
    return oldest;
}

static bool build(struct piece *piece, const struct sequence *sequence) {
    struct replay *replay = piece->replay = calloc(1, sizeof *replay);
    bool is_built =
        replay != NULL && driver.graph_create(&replay->description, 0) == DRIVER_SUCCESS;
    for (uint32_t i = 0; is_built && i < sequence->count; i++) {
        is_built = driver.graph_add_kernel(&replay->nodes[i], replay->description,
                                           i > 0 ? &replay->nodes[i - 1] : NULL, i > 0,
                                           &sequence->steps[i].kernel) == DRIVER_SUCCESS;
    }
    return is_built &&
           driver.graph_instantiate(&replay->executable, replay->description, 0) == DRIVER_SUCCESS;
}

static bool update(struct replay *replay, const struct sequence *sequence) {
    bool is_updated = sequences_have_one_shape(sequence, &replay->loaded);
    for (uint32_t i = 0; is_updated && i < sequence->count; i++) {
        is_updated = !sequences_differ_at(sequence, &replay->loaded, i) ||
                     driver.executable_set_kernel(replay->executable, replay->nodes[i],
                                                  &sequence->steps[i].kernel) == DRIVER_SUCCESS;
    }
    return is_updated;
}

int repertoire_run(struct repertoire *repertoire, const struct sequence *sequence,
                   struct driver_stream *stream) {
    if (sequence->count < MIN_LAUNCHES) {
        return sequence_launch(sequence, stream);
    }
    struct piece *piece = find_piece(repertoire, sequence->hash);
    piece->last_run = ++repertoire->run_count;
    if (piece->run_count < RUNS_BEFORE_A_GRAPH) {
        piece->run_count++;
        return sequence_launch(sequence, stream);
    }
    bool is_ready =
        piece->replay != NULL ? update(piece->replay, sequence) : build(piece, sequence);
    if (is_ready && driver.executable_launch(piece->replay->executable, stream) == DRIVER_SUCCESS) {
        sequence_copy(&piece->replay->loaded, sequence);
        return DRIVER_SUCCESS;
    }
    // A graph is only a quicker way, so its failure is nobody's concern.
    forget(piece);
    return sequence_launch(sequence, stream);
}
