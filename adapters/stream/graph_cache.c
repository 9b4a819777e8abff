#include "adapters/stream/graph_cache.h"

#include "adapters/stream/binding.h"
#include "util/hash.h"

#include <stdlib.h>

// Making a graph costs as much as a few runs. Its steps have been seen to repeat, but where they
// are cut depends on which events the program still holds.
#define RUNS_BEFORE_A_GRAPH 1

struct sequence_graph {
    struct driver_graph *description; // Its nodes name those of the executable.
    struct driver_executable *executable;
    struct driver_node *nodes[PIECE_MAX_LAUNCHES];
    struct sequence loaded; // What the executable would run now.
};

bool graph_cache_is_possible(void) {
    return driver.graph_add_kernel != NULL && driver.executable_set_kernel != NULL &&
           driver.graph_instantiate != NULL;
}

static void forget(struct cached_sequence *entry) {
    struct sequence_graph *graph = entry->graph;
    if (graph != NULL && graph->executable != NULL) {
        driver.executable_destroy(graph->executable);
    }
    if (graph != NULL && graph->description != NULL) {
        driver.graph_destroy(graph->description);
    }
    free(graph);
    *entry = (struct cached_sequence){0};
}

void graph_cache_deinit(struct graph_cache *cache) {
    for (size_t i = 0; i < GRAPH_CACHE_SIZE; i++) {
        forget(&cache->entries[i]);
    }
}

// A new one takes the place of the one that has not run for longest.
static struct cached_sequence *find_entry(struct graph_cache *cache, uint64_t hash) {
    struct cached_sequence *oldest = cache->entries;
    for (struct cached_sequence *entry = oldest; entry < cache->entries + GRAPH_CACHE_SIZE;
         entry++) {
        if (entry->hash == hash) {
            return entry;
        }
        oldest = entry->last_run < oldest->last_run ? entry : oldest;
    }
    forget(oldest);
    oldest->hash = hash;
    return oldest;
}

static bool build(struct cached_sequence *entry, struct steps steps) {
    struct sequence_graph *graph = entry->graph = calloc(1, sizeof *graph);
    bool is_built = graph != NULL && driver.graph_create(&graph->description, 0) == DRIVER_SUCCESS;
    for (uint32_t i = 0; is_built && i < steps.count; i++) {
        is_built = driver.graph_add_kernel(&graph->nodes[i], graph->description,
                                           i > 0 ? &graph->nodes[i - 1] : NULL, i > 0,
                                           &steps.items[i].kernel) == DRIVER_SUCCESS;
    }
    return is_built &&
           driver.graph_instantiate(&graph->executable, graph->description, 0) == DRIVER_SUCCESS;
}

static bool update(struct sequence_graph *graph, struct steps steps) {
    bool is_updated = steps.count == graph->loaded.count;
    for (uint32_t i = 0; is_updated && i < steps.count; i++) {
        const struct step *step = &steps.items[i];
        is_updated = steps_have_one_shape(step, &graph->loaded.steps[i]) &&
                     (!steps_differ(step, &graph->loaded.steps[i]) ||
                      driver.executable_set_kernel(graph->executable, graph->nodes[i],
                                                   &step->kernel) == DRIVER_SUCCESS);
    }
    return is_updated;
}

// Each stream has graphs of its own, because the driver never overlaps two launches of one.
static uint64_t hash_of(struct steps steps, const struct driver_stream *stream) {
    uint64_t hash = (uintptr_t)stream;
    for (uint32_t i = 0; i < steps.count; i++) {
        hash = (hash + steps.items[i].identity) * POINTER_HASH_FACTOR;
    }
    return hash;
}

int graph_cache_run(struct graph_cache *cache, struct steps steps, struct driver_stream *stream) {
    if (steps.count < GRAPH_MIN_LAUNCHES) {
        return steps_launch(steps, stream);
    }
    struct cached_sequence *entry = find_entry(cache, hash_of(steps, stream));
    entry->last_run = ++cache->run_count;
    if (entry->run_count < RUNS_BEFORE_A_GRAPH) {
        entry->run_count++;
        return steps_launch(steps, stream);
    }
    bool is_ready = entry->graph != NULL ? update(entry->graph, steps) : build(entry, steps);
    if (is_ready && driver.executable_launch(entry->graph->executable, stream) == DRIVER_SUCCESS) {
        sequence_assign(&entry->graph->loaded, steps);
        return DRIVER_SUCCESS;
    }
    // A graph is only a quicker way, so its failure is nobody's concern.
    forget(entry);
    return steps_launch(steps, stream);
}
