#include "adapters/stream/graph_cache.h"

#include "adapters/stream/binding.h"

#include <stdlib.h>

// A graph's launch costs about as much as two kernels', and making one as much as a few runs.
#define MIN_LAUNCHES 4
#define RUNS_BEFORE_A_GRAPH 3

struct sequence_graph {
    struct driver_graph *description; // Its nodes name those of the executable.
    struct driver_executable *executable;
    struct driver_node *nodes[SEQUENCE_MAX_LAUNCHES];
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

static bool build(struct cached_sequence *entry, const struct sequence *sequence) {
    struct sequence_graph *graph = entry->graph = calloc(1, sizeof *graph);
    bool is_built = graph != NULL && driver.graph_create(&graph->description, 0) == DRIVER_SUCCESS;
    for (uint32_t i = 0; is_built && i < sequence->count; i++) {
        is_built = driver.graph_add_kernel(&graph->nodes[i], graph->description,
                                           i > 0 ? &graph->nodes[i - 1] : NULL, i > 0,
                                           &sequence->steps[i].kernel) == DRIVER_SUCCESS;
    }
    return is_built &&
           driver.graph_instantiate(&graph->executable, graph->description, 0) == DRIVER_SUCCESS;
}

static bool update(struct sequence_graph *graph, const struct sequence *sequence) {
    bool is_updated = sequences_have_one_shape(sequence, &graph->loaded);
    for (uint32_t i = 0; is_updated && i < sequence->count; i++) {
        is_updated = !sequences_differ_at(sequence, &graph->loaded, i) ||
                     driver.executable_set_kernel(graph->executable, graph->nodes[i],
                                                  &sequence->steps[i].kernel) == DRIVER_SUCCESS;
    }
    return is_updated;
}

int graph_cache_run(struct graph_cache *cache, const struct sequence *sequence,
                    struct driver_stream *stream) {
    if (sequence->count < MIN_LAUNCHES) {
        return sequence_launch(sequence, stream);
    }
    struct cached_sequence *entry = find_entry(cache, sequence->hash);
    entry->last_run = ++cache->run_count;
    if (entry->run_count < RUNS_BEFORE_A_GRAPH) {
        entry->run_count++;
        return sequence_launch(sequence, stream);
    }
    bool is_ready = entry->graph != NULL ? update(entry->graph, sequence) : build(entry, sequence);
    if (is_ready && driver.executable_launch(entry->graph->executable, stream) == DRIVER_SUCCESS) {
        sequence_copy(&entry->graph->loaded, sequence);
        return DRIVER_SUCCESS;
    }
    // A graph is only a quicker way, so its failure is nobody's concern.
    forget(entry);
    return sequence_launch(sequence, stream);
}
